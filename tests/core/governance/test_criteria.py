import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.core.analyses.committee.acceptance import Acceptance
from cohortlens.core.governance.policies import Policy, open_policy, save_policy
from cohortlens.core.report.model_facts import model_facts
from cohortlens.core.report.sections.committee.acceptance import requirement
from cohortlens.core.sharing.access import AccessError
from cohortlens.core.store.criteria import CHANGED, lock_criteria
from cohortlens.core.store.inventory import model_key
from cohortlens.core.store.runs import save_run
from cohortlens.core.study.criteria import Criterion
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study
from cohortlens.data.reading import cohort_from_frame
from cohortlens.validation.estimate import Estimate, not_estimable


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("auc>=0.7", {"metric": "auc", "minimum": 0.7}),
        ("AUC ≥ 0.7 in subgroups", {"metric": "auc", "minimum": 0.7, "scope": "subgroups"}),
        (
            "-0.1 <= auc_gap <= 0.1 in care unit",
            {"metric": "auc_gap", "minimum": -0.1, "maximum": 0.1, "group": "care unit"},
        ),
        (
            "ppv@20% >= 30% at 5y in sex=F",
            {"metric": "ppv", "minimum": 0.3, "threshold": 0.2, "horizon": "5y", "group": "sex=F"},
        ),
    ],
)
def test_a_criterion_is_read_from_text(text, fields):
    assert Criterion.model_validate(text) == Criterion(**fields)


@pytest.mark.parametrize("text", ["auc > 0.7", "aucc >= 0.7", "auc", "sensitivity >= 80", "2 <= oe_ratio <= 1"])
def test_a_mistyped_criterion_is_refused(text):
    with pytest.raises(ValueError, match="auc|sensitivity|oe_ratio"):
        Criterion.model_validate(text)


@pytest.mark.parametrize("text", ["sensitivity_gap >= -5", "auc_gap <= 5", "f1 >= 60", "net_benefit_gain >= 2"])
def test_a_limit_in_points_is_not_taken_for_a_share(text):
    with pytest.raises(ValueError, match="write -?[0-9]+% as"):
        Criterion.model_validate(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("npv >= 99.96%", "NPV at least 99.96%"),
        ("0.875 <= oe_ratio <= 1.2", "O/E ratio at least 0.875 and at most 1.20"),
        ("sensitivity_gap >= -7%", "Gap in Sensitivity at least −7.0%"),
    ],
)
def test_the_limit_that_is_printed_is_the_one_that_is_judged(text, words):
    assert requirement(Criterion.model_validate(text)) == words


@given(st.lists(st.integers(0, 9), min_size=2, max_size=2), st.lists(st.integers(0, 9), min_size=2, max_size=2))
def test_a_verdict_follows_from_how_much_of_the_interval_is_acceptable(limits, bounds):
    (lower, upper), (least, most) = sorted(limits), sorted(bounds)
    inside = [least <= value <= most for value in range(lower, upper + 1)]
    criterion = Criterion(metric="oe_ratio", minimum=least, maximum=most)
    expected = "met" if all(inside) else "inconclusive" if any(inside) else "not met"
    assert criterion.judge(Estimate(lower, lower, upper)) == expected
    assert criterion.judge(Estimate(least)) == criterion.judge(not_estimable("No events.")) == "inconclusive"


def test_criteria_reach_the_groups_named_and_what_was_not_measured_is_never_met(analysed):
    rules = ["auc >= 0.5 in sex", "auc >= 0.95 in sex=F", "auc >= 0.5 in ward", "ppv@0.9 >= 0", "auc >= 0.5 at 3y"]
    found = analysed(criteria=rules, subgroups=["sex"]).results.detail(Acceptance).judgements
    assert [(judgement.group, judgement.verdict) for judgement in found] == [
        ("sex=F", "met"),
        ("sex=M", "met"),
        ("sex=F", "not met"),
        *[(None, "inconclusive")] * 3,
    ]


def test_the_report_says_when_criteria_changed_after_results(analysed):
    def changed(**settings):
        save_run(report := analysed(**settings))
        return CHANGED in report.document.sections[0].model_dump_json()

    first = ["auc >= 0.8", "sensitivity >= 0.5"]
    assert not changed(criteria=first)
    assert not changed(criteria=first[::-1], title="The same, in another order")
    assert changed(criteria=["auc >= 0.6", first[1]])
    assert changed(criteria=first, thresholds=[0.1])
    assert changed()


def test_criteria_added_after_a_run_without_any_count_as_changed(run, analysed):
    save_run(report := analysed(criteria=["auc >= 0.6"]))
    assert "There were no criteria then" in report.document.model_dump_json()


def test_policies_are_saved_and_only_a_reviewer_replaces_one(cli, tmp_path, person):
    example = cli("policy", "example")[1]
    assert "EXAMPLE" in example and "Example" in open_policy("example").name
    (tmp_path / "ours.yaml").write_text(example.replace("Example policy (not a standard)", "Ward models"))
    assert cli("policy", tmp_path / "ours.yaml")[0] == 0
    assert open_policy("Ward models").criteria == open_policy("example").criteria
    with person("ana", "analyst"), pytest.raises(AccessError):
        save_policy(Policy(name="Ward models", criteria=["auc >= 0.5"]))


def test_criteria_are_refused_where_they_would_not_be_applied(analysed):
    with pytest.raises(ValueError, match="not applied to repeated measurements"):
        analysed(criteria=["auc >= 0.7"], measured_at="age")


def test_a_score_is_judged_at_its_cut_offs(simulate):
    frame = simulate().assign(points=lambda d: (100 * d.risk).round())
    rules = ["sensitivity@20 >= 70 %", "ppv >= 95%", "sensitivity@30 >= 0"]
    settings = {"cohort": "c", "event": "died_5y", "models": [{"kind": "score", "source": "points"}], "bootstrap": 40}
    study = make_study(settings | {"tier_cutoffs": [20, 50], "criteria": rules})
    found = run_study(study, cohort_from_frame(frame)).results.detail(Acceptance).judgements
    assert [judgement.verdict for judgement in found] == ["met", "not met", "inconclusive"]
    assert found[0].estimate.value == pytest.approx((frame.points[frame.died_5y == 1] >= 20).mean())
    assert found[1].estimate.value == pytest.approx(frame.died_5y[frame.points >= 50].mean())


def test_a_score_that_is_worse_when_lower_flags_at_or_below_its_cut_offs(simulate):
    frame = simulate().assign(fitness=lambda d: 100 - (100 * d.risk).round())
    model = {"kind": "score", "source": "fitness", "direction": "lower"}
    settings = {"cohort": "c", "event": "died_5y", "models": [model], "bootstrap": 40, "paper_measures": True}
    settings |= {"update": "slope"}
    study = make_study(settings | {"tier_cutoffs": [50, 80], "criteria": ["sensitivity@80 >= 70%", "ppv >= 95%"]})
    report = run_study(study, cohort_from_frame(frame))
    found = report.results.detail(Acceptance).judgements
    assert found[0].estimate.value == pytest.approx((frame.fitness[frame.died_5y == 1] <= 80).mean())
    assert found[1].estimate.value == pytest.approx(frame.died_5y[frame.fitness <= 50].mean())
    assert report.results.get("n", None, None, "risk tier=High").value == (frame.fitness <= 50).sum()
    text = report.document.model_dump_json()
    assert all(words in text for words in ("over 80", "over 50 to 80", "50 or less", "up to a score of 50"))
    assert not re.search(r'"-\d+\\nYouden', text) and re.search(r'"Score","−0\.\d+"', text)


def test_a_risk_is_not_judged_at_a_cut_off_in_points(analysed):
    with pytest.raises(ValueError, match="ppv@20%"):
        analysed(criteria=["ppv@20 >= 30%"])


def test_two_dated_outcomes_of_one_score_share_neither_a_listing_nor_a_lock(simulate):
    frame = simulate(200).assign(admitted=pd.Timestamp("2020-01-01"))
    ended = (frame.admitted + pd.Timedelta(days=9)).where(frame.died_5y == 1)
    cohort, keys = cohort_from_frame(frame.assign(died_on=ended, readmitted_on=ended)), set()
    settings = {"cohort": "c", "index_date": "admitted", "extract_date": "2021-01-01", "horizons": ["30d"]}
    settings |= {"models": [{"kind": "score", "source": "risk"}], "bootstrap": 0}
    for column, criterion in (("died_on", "auc >= 0.7"), ("readmitted_on", "auc >= 0.6")):
        results = run_study(make_study(settings | {"event_date": column, "criteria": [criterion]}), cohort).results
        lock_criteria(results)
        keys.add(model_key(results))
        assert CHANGED not in results.caveats
    assert len(keys) == 2


def test_the_card_for_clinicians_gives_a_scores_rates_at_the_cut_off_that_it_names(analysed, simulate):
    frame, score = simulate(), [{"kind": "score", "source": "risk"}]
    report = analysed(models=score, tier_cutoffs=[0.3, 0.5])  # The study's threshold is 0.3 too.
    text = model_facts(report.results, report.document).model_dump_json()
    assert "from a score of 0.5" in text
    assert f"{frame.died_5y[frame.risk >= 0.5].mean():.1%} of the flagged have the event" in text
