import csv
import io
import re

import docx
import numpy as np
import plotly.graph_objects
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import cohortlens
from cohortlens.core.report.document import Axis, Chart, Document, Figure, Paragraph, Section, Series
from cohortlens.core.report.parts.significance import chi_square_text
from cohortlens.core.report.render.pdf import render_pdf
from cohortlens.core.report.render.screen_charts import plotly_figure, plotly_figures
from cohortlens.core.report.render.spreadsheet import render_csv
from cohortlens.core.report.saving import write_files
from cohortlens.validation.comparison.folds import wilcoxon
from cohortlens.validation.comparison.significance import Significance

KINDS = ("line", "step", "points", "bars")
HOSTILE = "=cmd|'/c calc'!A1 <script>x</script>"


def pdf_text(source):
    return " ".join(" ".join(page.extract_text().split()) for page in pypdf.PdfReader(source).pages)


def one_paragraph(text):
    section = Section(id="only", title="Only", blocks=[Paragraph(text=text)])
    return Document(title="T", date="2027-01-02", summary="", sections=[section])


def test_every_format_tells_the_same_story_and_names_no_patient(cli, simulate, tmp_path):
    simulate().assign(ward=[HOSTILE, "内科"] * 300).to_csv(tmp_path / "cohort.csv", index=False)
    Image.new("RGB", (400, 100), "navy").save(tmp_path / "logo.jpg")
    assert cli("letterhead", "General Hospital", "--logo", tmp_path / "logo.jpg")[0] == 0
    options = ["--event", "died_5y", "--risk", "risk", "--id", "id", "--subgroup", "ward", "--bootstrap", "40"]
    out = tmp_path / "out"
    assert cli("validate", tmp_path / "cohort.csv", *options, "--answer", "17=Consent waived", "--out", out)[0] == 0
    word = docx.Document(out / "report.docx")
    cells = [cell.text for table in word.tables for row in table.rows for cell in row.cells]
    html = (out / "report.html").read_text(encoding="utf-8")
    texts = [pdf_text(out / "report.pdf"), " ".join([*(p.text for p in word.paragraphs), *cells]), html]
    values = list(csv.DictReader(io.StringIO((out / "tables" / "values.csv").read_text(encoding="utf-8-sig"))))
    auc = next(f"AUC {float(row['estimate']):.3f}" for row in values if row["metric"] == "auc")
    for text in texts:
        assert auc in text and "Consent waived" in text and "内科" in text and "P000" not in text
        assert "GENERAL HOSPITAL" in text.upper() and "of the 44 items are open" in text
    assert "<script" not in html and not re.search(r'(src|href)="(?!data:|#)', html)
    assert len(word.inline_shapes) == len(list((out / "figures").glob("*.png"))) + 1
    assert b"pdfaid" in (out / "report.pdf").read_bytes()
    assert len(pypdf.PdfReader(out / "model-facts.pdf").pages) == 1
    assert f'"\'{HOSTILE}"' in "".join(path.read_text(encoding="utf-8") for path in (out / "tables").iterdir())


@given(st.text())
def test_no_cell_starts_a_formula(text):
    cell = next(csv.reader(io.StringIO(render_csv([[f"={text}".replace("\0", "")]]).decode("utf-8-sig"), newline="")))[
        0
    ]
    assert cell.startswith("'=")


def test_negative_numbers_stay_numbers():
    assert render_csv([[-0.5, "-0.5"]]).decode("utf-8-sig") == '-0.5,"-0.5"\r\n'


def test_a_character_without_a_font_says_what_to_install(caplog):
    assert "Noto Sans CJK" in pdf_text(io.BytesIO(render_pdf(one_paragraph("\U000f1234"))))
    assert "Noto Sans CJK" in caplog.text


def test_a_pdf_is_the_same_each_time():
    assert render_pdf(one_paragraph("a")) == render_pdf(one_paragraph("a"))


def test_an_unknown_checklist_item_is_refused(simulate):
    with pytest.raises(cohortlens.InputError, match="no item '99'"):
        cohortlens.validate(simulate(), event="died_5y", risks=["risk"], answers={"99": "x"})


def test_an_earlier_reports_tables_go_but_the_users_own_stay(tmp_path):
    write_files(tmp_path, {"report.pdf": b"", "model.yaml": b"m", "tables/a-1.csv": b"a", "tables/b-1.csv": b"b"})
    (tmp_path / "tables" / "b-1.csv").write_bytes(b"edited")
    write_files(tmp_path, {"report.pdf": b"", "tables/c-1.csv": b"c"})
    assert {path.name for path in (tmp_path / "tables").iterdir()} == {"b-1.csv", "c-1.csv"}
    assert (tmp_path / "model.yaml").exists()


def test_plotly_knows_every_setting_and_reads_no_markup_in_a_label():
    series = [Series(kind=kind, label=HOSTILE, x=[0, 1], y=[1, 2], lower=[1, 1], upper=[2, 3]) for kind in KINDS]
    rows = Axis(names=["a", HOSTILE])
    for chart in (
        Chart(title=HOSTILE, x=Axis(percent=True, rules=[0.5]), y=Axis(log=True), series=series),
        Chart(title="T", x=rows, y=rows, series=series, heat=[[1, None], [0, 1]], heat_limit=1),
    ):
        assert "<script" not in str(plotly.graph_objects.Figure(plotly_figure(chart)).to_dict())


def test_a_formula_is_printed_as_a_table_of_terms(simulate, formula_file):
    outcome = {"event": "death", "time": "years", "time_unit": "years", "horizons": ["5y"]}
    report = cohortlens.validate(simulate(), models=[formula_file], bootstrap=0, explain=False, **outcome)
    [methods] = [section for section in report.document.sections if section.id == "methods"]
    terms = next(block for block in methods.blocks if block.type == "table")
    assert terms.columns == ["Term", "Coefficient"] and [row[1] for row in terms.rows] == ["0.08", "0.4"]


def test_the_worksheet_does_not_call_a_case_control_sample_natural(simulate):
    report = cohortlens.validate(simulate(), event="died_5y", risks=["risk"], prevalence=0.05, bootstrap=40)
    assert "cases and controls were sampled apart" in report.document.sections[-1].model_dump_json()


def test_a_test_of_ranks_is_not_printed_as_a_chi_square():
    assert chi_square_text(wilcoxon([0.71, 0.73, 0.76], [0.70, 0.71, 0.72])) == "p = 0.25"
    assert chi_square_text(Significance(21.1, 2, 0.00003)) == "χ² 21.1 on 2 df, p < 0.001"


def test_a_patients_repeated_rows_are_not_counted_as_patients(simulate):
    frame = simulate(600).assign(id=np.arange(600) // 2, ward=["A"] * 200 + ["B"] * 200 + ["C"] * 200)
    settings = {"id": "id", "repeated_rows": "all", "subgroups": ["sex"], "site": "ward", "bootstrap": 40}
    document = cohortlens.validate(frame, event="died_5y", risks=["risk"], **settings).document
    tables = [block for section in document.sections for block in section.blocks if block.type == "table"]
    assert {table.columns[0]: table.columns[1] for table in tables if "Events" in table.columns} == {
        "Group": "Rows",
        "Site": "Rows",
    }


def test_a_forest_plot_on_screen_names_its_rows_once():
    rows, points = Axis(names=["a", "b"]), [Series(kind="points", x=[1, 2], y=[0, 1])]
    charts = [Chart(title=f"Measure {n}", x=Axis(rules=[n]), y=rows, series=points) for n in range(3)]
    [drawn] = map(plotly.graph_objects.Figure, plotly_figures(Figure(charts=charts)))
    assert [trace.xaxis for trace in drawn.data] == [shape.xref for shape in drawn.layout.shapes] == ["x", "x2", "x3"]
    assert [title.text for title in drawn.layout.annotations] == [chart.title for chart in charts]
    assert len(plotly_figures(Figure(charts=[charts[0], charts[1].model_copy(update={"y": Axis()})]))) == 2
