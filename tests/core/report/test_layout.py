import io
import re
from itertools import combinations

import numpy as np
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

import cohortlens
from cohortlens.core.report.document import Axis, Chart, Document, Figure, Paragraph, Section, Series, Table
from cohortlens.core.report.render.drawing import figures
from cohortlens.core.report.render.labels import wrapped
from cohortlens.core.report.render.numbering import numbered
from cohortlens.core.report.render.pdf import render_pdf
from cohortlens.core.report.render.typesetting.columns import column_widths
from cohortlens.core.report.render.typesetting.pagination import Piece, paginate

# In points, from the foot of an A4 page.
TEXT_FOOT, TEXT_HEIGHT = 54, 743


def lines_by_page(pdf):
    """Each page's pieces of text above the footer, with their height over the foot of the text."""
    pages = []

    def note(text, page_matrix, text_matrix, *_):
        height = text_matrix[4] * page_matrix[1] + text_matrix[5] * page_matrix[3] + page_matrix[5] - TEXT_FOOT
        if text.strip() and height > -3:
            pages[-1].append((height, " ".join(text.split())))

    for page in pypdf.PdfReader(io.BytesIO(pdf)).pages:
        pages.append([])
        page.extract_text(visitor_text=note)
    return pages


def document_of(*blocks):
    sections = [Section(id="first", title="First", blocks=[Paragraph(text="Opening")])]
    sections.append(Section(id="second", title="Second", blocks=blocks))
    return Document(title="T", date="2027-01-02", summary="", sections=sections)


def test_thirty_long_named_subgroups_leave_no_gap_and_strand_no_heading(simulate):
    random, model = np.random.default_rng(0), "Vendor deterioration index 4.2 recalibrated for general medical wards"
    wards = [f"Department of cardiothoracic and vascular surgery, main building, ward {n}" for n in range(20)]
    groups = {
        "Department in which the patient was first admitted": random.choice(wards, 3000),
        "診療科": random.choice([f"心血管内科重症监护病房第{n}病区" for n in range(10)], 3000),
    }
    frame = simulate(3000).rename(columns={"risk": model}).assign(**groups)
    report = cohortlens.validate(frame, event="died_5y", risks=[model], subgroups=[*groups], bootstrap=40)
    pages = lines_by_page(render_pdf(report.document))
    assert any("Settings hash" in text for _, text in pages[0]) and pages[1][0][1] == "Contents"
    assert max(min(page)[0] for page in pages[:-1]) < 0.15 * TEXT_HEIGHT
    titles = [section.title for section in numbered(report.document).sections[1:]]
    headings = [height - min(page)[0] for page in pages[1:] for height, text in page if text in titles]
    assert len(headings) == len(titles) and min(headings) > 60
    numbers = [int(found[1]) for page in pages for _, text in page if (found := re.match(r"Figure (\d+)\.", text))]
    assert numbers == [*range(1, len(numbers) + 1)] and len(numbers) > 5


blocks = st.one_of(
    st.tuples(st.just("figure"), st.floats(60, 300), st.just(0)),
    st.tuples(st.just("text"), st.floats(10, 90), st.just(0)),
    st.tuples(st.just("text"), st.just(30.0), st.integers(1, 90)),
)


@given(st.lists(st.lists(blocks, min_size=1, max_size=5), min_size=1, max_size=10))
def test_pages_hold_everything_once_and_end_well(sections):
    opening = [("section", 12, 0), ("lead", 35, 0)]
    flat = [block for section in sections for block in (*opening, *section)]
    pieces = [Piece(place, role, 10, height, (14.0,) * rows) for place, (role, height, rows) in enumerate(flat)]
    pages = paginate(pieces, TEXT_HEIGHT)
    placed = [piece for page in pages for piece in page]
    for page in pages:
        assert sum(piece.above + piece.whole for piece in page) <= TEXT_HEIGHT + 1e-6
        assert not page[-1].leads
    for piece in pieces:
        parts = [part for part in placed if part.place == piece.place]
        assert [n for part in parts for n in range(part.start, part.start + len(part.rows))] == [
            *range(len(piece.rows))
        ]
        assert len(parts) == 1 or min(len(part.rows) for part in parts) >= 3
    for is_figure in (True, False):
        order = [piece.place for piece in placed if (piece.role == "figure") == is_figure]
        assert order == sorted(order)
    for place, piece in enumerate(placed):
        assert piece.role != "figure" or {p.place for p in placed[:place]} >= {*range(piece.place)}


def test_a_table_moves_up_into_the_room_that_a_figure_cannot_use():
    pieces = [Piece(0, "text", 0, 500), Piece(1, "figure", 10, 250), Piece(2, "text", 10, 30, (14.0,) * 10)]
    assert [[piece.place for piece in page] for page in paginate(pieces, TEXT_HEIGHT)] == [[0, 2], [1]]


@pytest.mark.parametrize(("rows", "overleaf"), [(14, [3, 1]), (45, [1, 3])])
def test_an_earlier_sections_figure_interrupts_only_a_long_table(rows, overleaf):
    pieces = [Piece(0, "text", 0, 520), Piece(1, "figure", 10, 250), Piece(2, "section", 20, 12)]
    pages = paginate([*pieces, Piece(3, "text", 10, 30, (14.0,) * rows)], TEXT_HEIGHT)
    assert [[piece.place for piece in page] for page in pages[:2]] == [[0, 2, 3], overleaf]


def test_what_is_taller_than_a_page_is_not_cut_off():
    rows = [["a", "word " * 2500 + "LastWord"], *[["b", "short"]] * 70, ["c", "LastRow"]]
    names = [f"Row{n}" for n in range(90)]
    figure = Figure(charts=[Chart(title="Tall", x=Axis(), y=Axis(names=names))], caption="LastCaption")
    pages = lines_by_page(render_pdf(document_of(Table(columns=["A", "B"], rows=rows, prose=[1]), figure)))
    text = " ".join(text for page in pages for _, text in page)
    assert all(word in text for word in ("LastWord", "LastRow", "LastCaption"))


def test_long_names_take_the_room_that_numbers_spare():
    def share(name):
        widths = column_widths(Table(columns=["Group", "n", "Events"], rows=[[name, "10", "5"]]))
        return widths[0] / sum(widths)

    assert share("F") == pytest.approx(1.4 / 3.4) and share("A ward with a very long name " * 3) > 0.6


def test_long_labels_keep_the_end_that_tells_them_apart():
    names = [f"Department of cardiothoracic and vascular surgery, main building, ward {n}" for n in (1, 2)]
    for lines in (1, 2):
        assert wrapped(names[0], 20, lines) != wrapped(names[1], 20, lines)


@pytest.mark.parametrize("label", ["Ward", "A very long name for a ward, " * 4, "心血管内科重症监护病房" * 4])
@pytest.mark.parametrize("panels", [1, 2, 3])
def test_no_label_is_clipped_and_no_legend_covers_a_chart(label, panels):
    series = [Series(label=f"{label} {n}", x=[0, 1], y=[n, 2], colour=n) for n in range(4)]
    rows = Axis(names=[f"{label} {n}" for n in range(4)]) if panels != 2 else Axis(label=label)
    figure = Figure(charts=[Chart(title=label, x=Axis(label=label, percent=True), y=rows, series=series)] * panels)
    with figures.print_style():
        canvas = figures.lay_out(figure)
        renderer = FigureCanvasAgg(canvas).get_renderer()
        whole = canvas.get_tightbbox(renderer).transformed(canvas.dpi_scale_trans)
        boxes = [part.get_window_extent(renderer) for part in (*canvas.axes, *canvas.legends)]
    page = canvas.bbox.padded(1)
    assert page.contains(whole.x0, whole.y0) and page.contains(whole.x1, whole.y1)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
