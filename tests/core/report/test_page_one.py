import io
from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest

import cohortlens
from cohortlens.core.report.answers.questions import calibration, comparison, ranking, trust, usefulness
from cohortlens.core.report.answers.sentences import summary_sentences
from cohortlens.core.report.building import build_document
from cohortlens.core.report.model_facts import model_facts
from cohortlens.core.report.parts.charts import decision_chart
from cohortlens.core.report.parts.wording import event_name
from cohortlens.core.results import Address
from cohortlens.data.checks.check import Finding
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


def test_the_few_points_of_a_tiny_cohorts_decision_curve_are_not_joined(simulate, results):
    assert decision_chart(validated(simulate(30)).results, None).series[-1].kind == "points"
    assert decision_chart(results, None).series[-1].kind == "line"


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


@pytest.mark.parametrize(
    ("auc", "verdict", "said"),
    [
        ((0.533, 0.501, 0.564), "Only weakly", "53% of the time, little better than chance."),
        ((0.52, 0.49, 0.55), "Not clearly", "52% of the time, not clearly better than chance."),
        ((0.71, 0.68, 0.74), "Yes", "71% of the time."),
    ],
)
def test_a_model_near_chance_gets_no_yes(results, monkeypatch, auc, verdict, said):
    monkeypatch.setitem(results.values, Address("auc", "risk"), Estimate(*auc))
    assert ranking(results).verdict == verdict and said in summary_sentences(results)


def test_the_opening_sentences_say_when_the_risks_are_wrong(results, monkeypatch):
    monkeypatch.setitem(results.values, Address("oe_ratio", "risk"), Estimate(0.74, 0.69, 0.81))
    monkeypatch.setitem(results.values, Address("calibration_slope", "risk"), Estimate(0.44, 0.37, 0.5))
    assert "Its risks are too high on average and too extreme." in summary_sentences(results)


def test_every_answer_opens_with_a_short_verdict_and_every_measure_is_explained(results):
    [table] = [block for block in build_document(results).sections[0].blocks if block.type == "table"]
    assert all(0 < len(verdict.split()) <= 5 for verdict in table.verdicts)
    assert all(f"{term}: " in table.note for term in ("95% limits", "AUC", "O/E ratio", "Net benefit gained"))


def test_a_criterion_on_a_score_names_its_cut_off_and_a_coded_event_is_put_in_words(simulate):
    settings = {"event_value": "1", "tier_cutoffs": [75], "criteria": ["sensitivity@75>=20%"], "bootstrap": 40}
    document = cohortlens.validate(simulate(), event="died_5y", scores=["age"], **settings).document
    assert "cut-off 75" in text_of(document, "acceptance")
    assert "(died 5y recorded as 1)" in document.summary and "only its ranking can be judged" in document.summary


def test_page_one_says_what_a_failed_criterion_asked_and_what_was_found(simulate):
    report = validated(simulate(), criteria=["auc>=0.5", "auc>=0.99"])
    [table] = [block for block in report.document.sections[0].blocks if block.type == "table"]
    assert table.rows[-1][1] == "1 met and 1 not met. Not met: AUC at least 0.990."
    assert table.rows[-1][2] == ranking(report.results).evidence


def test_missing_values_do_not_crowd_out_a_rarer_warning(results):
    gaps = [Finding("missing_values", "warning", f"'test {n}' has missing values.", "", "") for n in range(6)]
    rarer = Finding("units", "warning", "'creatinine' seems to be in another unit.", "", "")
    said = trust(replace(results, findings=[*gaps, rarer])).answer
    assert said.startswith(f"With care. 7 warnings, including: {rarer.message} {gaps[0].message}")
    assert trust(replace(results, findings=gaps[:2])).answer.startswith("With care. 2 warnings: 'test 0'")


def test_page_one_tells_of_competing_events_and_of_an_update(simulate):
    frame = simulate(600)
    frame["status"] = np.where(frame.death == 0, "alive", np.where(frame.index % 3, "relapse", "died"))
    outcome = {"event": "status", "event_value": "relapse", "competing_values": ["died"], "time": "years"}
    settings = {"time_unit": "years", "horizons": [5], "risks": ["risk"], "update": "auto", "bootstrap": 40}
    page = text_of(cohortlens.validate(frame, **outcome, **settings).document, "summary")
    died = ((frame.status == "died") & (frame.years <= 5)).sum()
    assert f"For {died} of the patients, a competing event (died) came first" in page
    assert "See Model updating: this page judges the model as supplied." in page
