import io
from itertools import combinations

import docx
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import cohortlens
from cohortlens.core.report.answers.questions import calibration, comparison, ranking, usefulness
from cohortlens.core.report.answers.sentences import summary_sentences
from cohortlens.core.report.document import Axis, Chart, Figure, Series
from cohortlens.core.report.model_facts import model_facts
from cohortlens.core.report.parts.wording import event_name
from cohortlens.core.report.render.drawing import figures
from cohortlens.core.report.render.labels import wrapped
from cohortlens.core.results import Address
from cohortlens.validation.estimate import Estimate


def validated(frame, risks=("risk",), **settings):
    return cohortlens.validate(frame, event="died_5y", risks=risks, bootstrap=40, **{"thresholds": [0.3]} | settings)


def text_of(document, section):
    return next(found for found in document.sections if found.id == section).model_dump_json()


@pytest.fixture(scope="module")
def results(simulate):
    return validated(simulate()).results


@pytest.mark.parametrize(
    ("ratio", "slope", "said"),
    [
        ((1.1, 0.79, 1.54), (1.0, 0.9, 1.1), "Unclear: the error could be large, from 21% fewer events"),
        ((1.0, 0.9, 1.1), (1.1, 0.6, 1.6), "Partly unclear: they are close on average"),
        ((1.0, 0.9, 1.1), (1.0, 0.9, 1.1), "Close: the limits run from 10% fewer"),
        ((1.02, 1.01, 1.03), (1.0, 0.9, 1.1), "Not quite: they are too low on average, with 2% more events"),
        ((9.8, 9.1, 10.5), (1.0, 0.9, 1.1), "No: they are too low on average, with 9.8 times as many events as"),
        ((1.0, 0.9, 1.1), (-0.9, -1.1, -0.7), "No: they are in the wrong order."),
        ((1.0,), (1.0,), "Unclear: there are no limits"),
    ],
)
def test_wide_limits_never_reassure_and_errors_are_sized(results, monkeypatch, ratio, slope, said):
    monkeypatch.setitem(results.values, Address("oe_ratio", "risk"), Estimate(*ratio))
    monkeypatch.setitem(results.values, Address("calibration_slope", "risk"), Estimate(*slope))
    assert calibration(results).answer.startswith(said)


def test_a_backwards_model_is_called_so_on_page_one_and_on_the_card(simulate):
    report = validated(simulate().assign(risk=lambda frame: 1 - frame.risk), overrides={"backwards:risk": "A test"})
    assert ranking(report.results).answer.startswith("No, it runs backwards")
    assert "The model runs backwards" in report.document.summary
    assert "On our patients it runs backwards" in text_of(model_facts(report.results, report.document), "facts")


@pytest.mark.parametrize(("threshold", "said"), [(0.9, "it flags no one"), (0.001, "it flags everyone")])
def test_a_model_that_flags_no_one_or_everyone_says_so(simulate, threshold, said):
    found = validated(simulate().assign(risk=lambda frame: frame.risk / 2), thresholds=[threshold]).results
    assert usefulness(found).answer.startswith("No") and said in usefulness(found).answer
    assert said in summary_sentences(found)


def test_equal_ranking_does_not_hide_unequal_benefit(simulate):
    frame = simulate(2000).assign(too_low=lambda frame: frame.risk / 3)
    assert "do more good than those of “too low”" in comparison(validated(frame, ["risk", "too_low"]).results).answer


def test_methods_tell_only_of_what_was_run(simulate):
    document = cohortlens.validate(
        simulate(), event="died_5y", scores=["age"], subgroups=["sex"], bootstrap=40
    ).document
    assert "censoring" not in text_of(document, "methods") and "O/E" not in text_of(document, "methods")


def test_an_event_given_by_its_date_is_named_for_that_column(simulate):
    frame, start = simulate(), pd.Timestamp("1950-01-01")
    end = start + pd.to_timedelta(np.ceil(frame.years.clip(upper=20) * 365), unit="D")
    dates = frame[["age"]].assign(start=start, seen=end, date_of_death=end.where(frame.death == 1))
    columns = {"index_date": "start", "event_date": "date_of_death", "last_contact": "seen"}
    report = cohortlens.validate(dates, scores=["age"], horizons=["5y"], bootstrap=40, **columns)
    assert event_name(report.results) == "date of death" and "from dates" not in text_of(report.document, "summary")


def test_word_and_html_number_their_tables_and_figures(simulate):
    files = validated(simulate()).files
    word = " ".join(paragraph.text for paragraph in docx.Document(io.BytesIO(files["report.docx"])).paragraphs)
    for text in (word, files["report.html"].decode()):
        assert "Table 2. Discrimination" in text and "Figure 2. The further" in text and "B TRIPOD+AI" in text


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


def test_a_score_with_cut_offs_shows_what_flagging_its_highest_tier_would_do(simulate):
    frame = simulate(1000)
    report = cohortlens.validate(frame, event="died_5y", scores=["age"], tier_cutoffs=[65, 75], bootstrap=40)
    [facts] = [block for block in report.document.sections[0].blocks if block.type == "facts" and block.large]
    assert dict(facts.items)["flagged needlessly"] == str(((frame.age >= 75) & (frame.died_5y == 0)).sum())
    assert "Flagging at each cut-off" in text_of(report.document, "tiers")


def test_a_lone_models_thresholds_stand_side_by_side(simulate):
    frame = simulate()
    sections = {section.id: section for section in validated(frame, thresholds=[0.3, 0.5]).document.sections}
    table = sections["decisions"].blocks[-1]
    assert table.columns[1:] == ["Threshold 30%", "Threshold 50%"]
    assert table.rows[0][2].startswith(f"{(frame.risk >= 0.5).mean():.1%}")
