import json

import numpy as np
import pytest

from cohortlens.core.analyses.groups.added_attributes import AddedAttributes
from cohortlens.core.analyses.groups.development_comparison import DevelopmentComparison
from cohortlens.core.analyses.measures.tiers import Tiers
from cohortlens.core.privacy import SUPPRESSED
from cohortlens.data.errors import InputError
from cohortlens.validation.comparison.cutoffs import maximally_selected
from cohortlens.validation.outcome import Outcome


@pytest.fixture
def development(simulate, tmp_path):
    frame = simulate(900, seed=7).assign(id=lambda rows: "D" + rows.id)
    frame.to_csv(tmp_path / "development.csv", index=False)
    return frame, str(tmp_path / "development.csv")


def test_what_was_not_asked_for_stays_out(simulate, study_of):
    extras = {"subgroups", "sites", "tiers", "comparison", "paper_measures", "development_comparison"}
    assert not extras & {section.id for section in study_of(simulate(200)).document.sections}


def test_the_simple_comparator_reaches_page_one(simulate, study_of, text_of):
    report = study_of(simulate(1500), comparator=["sex"])
    assert report.results.get("auc", "risk-simple comparator", 5).lower > 0
    assert report.results.get("oe_ratio", "simple comparator", 5).value == pytest.approx(1, abs=0.02)
    assert "simple comparator" in report.document.sections[0].model_dump_json()
    assert "Difference in AUC over time" in text_of(report, "comparison")


def test_a_comparator_of_noise_gains_nothing_from_being_fitted_here(simulate, study_of):
    noise = {f"noise{n}": column for n, column in enumerate(np.random.default_rng(3).normal(size=(10, 300)))}
    results = study_of(simulate(300).assign(**noise), time=None, comparator=list(noise)).results
    assert results.get("auc", "simple comparator").lower < 0.5


def test_cross_fitting_does_not_break_a_comparator_s_ties_against_it(simulate, study_of):
    from sklearn.metrics import roc_auc_score

    cohort = simulate()
    found = study_of(cohort, time=None, comparator=["sex"]).results.get("auc", "simple comparator")
    assert found.value == pytest.approx(roc_auc_score(cohort.died_5y, cohort.sex == "M"))


def test_accuracy_over_time(simulate, study_of, text_of):
    cohort = simulate(1500, mean_follow_up=1e9)
    report = study_of(cohort, paper_measures=True)
    curve = report.results.curve("accuracy_over_time", "risk", 5)
    assert len(curve.x) == 10
    expected = [((cohort.risk >= 0.35) == (cohort.years <= time)).mean() for time in curve.x]
    assert curve.y == pytest.approx(expected, abs=1e-4)
    assert "Youden threshold" in text_of(report, "paper_measures")


def test_few_patients_between_a_cutoff_and_a_threshold_stay_hidden(simulate, study_of, text_of):
    cohort = simulate(1200)
    near = float(cohort.risk[cohort.risk >= 0.35].min()) + 1e-9
    report = study_of(cohort, tier_cutoffs=[0.2, near])
    sizes = [report.results.get("n", None, 5, f"risk tier={name}") for name in ("Low", "Moderate", "High")]
    assert sizes[0].value == (cohort.risk < 0.2).sum() and sizes[1:] == [SUPPRESSED] * 2
    risk = report.results.get("observed_risk", None, 5, "risk tier=High")
    assert (risk.value, risk.lower, risk.standard_error) == (round(risk.value, 2), round(risk.lower, 2), None)
    assert set(report.results.detail(Tiers).tiers[2].at_risk) == {None}
    assert "make the two equal" in text_of(report, "tiers")
    assert not study_of(cohort, tier_cutoffs=[0.35]).results.detail(Tiers).blurred


def test_published_performance_stands_in_for_a_development_cohort(simulate, study_of, formula_file, text_of):
    about = {"development": {"performance": {"c_harrell": 0.8, "unknown": 1}}}
    formula_file.write_text(json.dumps(json.loads(formula_file.read_text()) | about))
    report = study_of(simulate(), models=[{"kind": "model", "source": str(formula_file)}])
    [change] = report.results.detail(DevelopmentComparison).changes
    assert change.difference.upper == pytest.approx(report.results.get("c_harrell", "truth", 5).upper - 0.8)
    assert "less well here than was reported" in text_of(report, "development_comparison")


@pytest.mark.parametrize(("column", "scale"), [("age", 1), ("months", 12), ("months", 1)])
def test_a_development_cohort_is_converted_only_if_it_needs_it(
    simulate, study_of, formula_file, development, column, scale
):
    frame, path = development
    asked = {"models": [{"kind": "model", "source": str(formula_file)}]}
    expected = study_of(frame, "again", **asked).results.get("oe_ratio", "truth", 5)
    frame.assign(age=frame.age * scale).rename(columns={"age": column}).to_csv(path, index=False)
    cohort = simulate().assign(months=lambda rows: 12 * rows.age).drop(columns="age")
    mapping = {"age": {"source": "months", "factor": 1 / 12}}
    record = study_of(cohort, development_cohort=path, mapping=mapping, **asked).results.detail(DevelopmentComparison)
    ratio = next(change.development for change in record.changes if change.metric == "oe_ratio")
    assert ratio.value == pytest.approx(expected.value)


def test_paper_measures(simulate, study_of, formula_file, text_of):
    cohort = simulate()
    binary = study_of(cohort, time=None, paper_measures=True)
    flagged = cohort.risk >= 0.35
    assert binary.results.get("true_positives", "risk", at=0.35).value == (flagged & (cohort.died_5y == 1)).sum()
    assert binary.results.get("accuracy", "risk", at=0.35).value == pytest.approx((flagged == cohort.died_5y).mean())
    assert "Youden" in text_of(binary, "paper_measures") and "F1" not in binary.document.sections[0].model_dump_json()
    models = [{"kind": "model", "source": str(formula_file)}, {"kind": "risk", "source": "risk", "horizon": "5y"}]
    timed = study_of(cohort, models=models, horizons=["5y", "1y", "3y"], paper_measures=True).results
    first, middle, last = (timed.get("brier", "truth", years).value for years in (1, 3, 5))
    assert timed.get("brier_integrated", "truth", 5).value == pytest.approx((first + 2 * middle + last) / 4)
    assert "a risk at every time" in timed.get("brier_integrated", "risk", 5).reason
    assert timed.get("auc_mean", "truth-risk", 5).value == pytest.approx(0, abs=1e-3)


def test_given_tiers_match_lifelines(simulate, study_of):
    from lifelines import KaplanMeierFitter
    from lifelines.statistics import multivariate_logrank_test

    cohort = simulate(1200)
    results = study_of(cohort, tier_cutoffs=[0.5, 0.3]).results
    record, tier = results.detail(Tiers), np.digitize(cohort.risk, [0.3, 0.5])
    expected = multivariate_logrank_test(cohort.years, tier, cohort.death * (cohort.years <= 5))
    assert record.log_rank.statistic == pytest.approx(expected.test_statistic)
    high = cohort[tier == 2]
    fitted = KaplanMeierFitter().fit(high.years, high.death)
    assert results.get("observed_risk", None, 5, "risk tier=High").value == pytest.approx(1 - fitted.predict(5))
    assert record.tiers[2].median_survival.value == pytest.approx(fitted.median_survival_time_, abs=0.005)
    assert record.tiers[2].at_risk == [(high.years >= time).sum() for time in record.times]
    curve = results.curve("tier_risk", "risk", None, "risk tier=High")
    assert curve.y == pytest.approx(1 - fitted.predict(curve.x).to_numpy(), abs=1e-3)
    assert not {1, 2, 3, 4} & set(np.histogram(high.years[high.death == 1], curve.x)[0])


def test_tiers_with_competing_events_an_empty_tier_and_a_small_one(simulate, study_of, text_of):
    cohort = simulate()
    cohort.loc[(cohort.death == 1) & (cohort.index % 4 == 0), "death"] = 2
    top = float(cohort.risk.nlargest(3).iloc[-1]) - 1e-9
    report = study_of(cohort, event_value="1", competing_values=["2"], tier_cutoffs=[0.001, 0.3, 0.5, top])
    sizes = [report.results.get("n", None, 5, f"risk tier=Tier {number}") for number in range(1, 6)]
    assert sizes[0].value == 0 and sizes[4] == SUPPRESSED and sizes.count(SUPPRESSED) == 2
    assert report.results.detail(Tiers).trend.statistic is None
    assert "Cumulative incidence" in text_of(report, "tiers") and "(Gray)" in text_of(report, "tiers")


def test_tiers_are_learned_on_the_development_cohort_alone(simulate, study_of, development):
    frame, path = development
    expected = maximally_selected(Outcome.of(frame.death, frame.years), frame.risk.to_numpy(), 5)
    results = study_of(simulate(400), development_cohort=path, tier_search="logrank").results
    assert results.detail(Tiers).cutoffs == expected.values
    auc = next(change for change in results.detail(DevelopmentComparison).changes if change.metric == "auc")
    assert auc.development == study_of(frame, "again").results.get("auc", "risk", 5)
    assert auc.difference.value == pytest.approx(auc.validation.value - auc.development.value)


def test_the_command_line_reaches_every_section(cli, cohort_file, development, tmp_path):
    outcome = ["--event", "died_5y", "--risk", "risk", "--bootstrap", "20", "--out", tmp_path / "out"]
    asked = ["--subgroup", "sex", "--reference", "sex=F", "--comparator", "age", "--paper-measures"]
    tiers = ["--development-cohort", development[1], "--learn-tiers", "chisquare"]
    assert cli("validate", cohort_file, *outcome, *asked, *tiers)[0] == 0
    saved = json.loads((tmp_path / "out" / "results.json").read_text(encoding="utf-8"))
    assert len(saved["tiers"]["cutoffs"]) == 2 and saved["subgroups"]["groupings"][0]["reference"] == "F"
    assert {"f1", "oe_ratio_gap"} <= {row["metric"] for row in saved["values"]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tier_search": "logrank"}, "give the development cohort"),
        ({"tier_cutoffs": [10, 30]}, "Write 10% as 0.1"),
        ({"comparator": ["death"]}, "the outcome"),
        ({"comparator": ["agee"]}, "Did you mean 'age'"),
    ],
)
def test_refusals(simulate, study_of, settings, message):
    with pytest.raises(InputError, match=message):
        study_of(simulate(200), **settings)


def test_a_cohort_cannot_be_its_own_development_cohort(simulate, study_of, tmp_path):
    with pytest.raises(InputError, match="the cohort being validated"):
        study_of(simulate(200), development_cohort=str(tmp_path / "cohort.csv"), tier_search="logrank")


def test_a_development_cohort_without_outcomes_is_described_but_teaches_no_tiers(
    simulate, study_of, development, text_of
):
    frame, path = development
    frame.drop(columns="death").to_csv(path, index=False)
    assert "no column 'death'" in text_of(study_of(simulate(200), development_cohort=path), "development_comparison")
    with pytest.raises(InputError, match="no column 'death'"):
        study_of(simulate(200), development_cohort=path, tier_search="logrank")


def test_repeating_every_row_adds_no_certainty(simulate, study_of):
    cohort = simulate(900).assign(site=np.tile(["A", "B", "C"], 300))
    asked = {"comparator": ["sex"], "tier_cutoffs": [0.35], "site": "site", "bootstrap": 150}
    once = study_of(cohort, **asked).results
    thrice = study_of(cohort.loc[cohort.index.repeat(3)], id="id", repeated_rows="all", **asked).results
    assert thrice.detail(Tiers).log_rank.statistic == pytest.approx(once.detail(Tiers).log_rank.statistic, rel=0.25)
    for where in (("auc", "risk-simple comparator", 5), ("oe_ratio", "risk", 5, "risk tier=High")):
        assert thrice.get(*where).standard_error == pytest.approx(once.get(*where).standard_error, rel=0.2)


def test_tiers_and_groups_are_pooled_over_imputations(simulate, study_of, formula_file):
    cohort = simulate(900)
    asked = {"models": [{"kind": "model", "source": str(formula_file)}], "tier_cutoffs": [0.35], "subgroups": ["sex"]}
    results = study_of(cohort.assign(age=cohort.age.mask(cohort.index % 4 == 0)), imputations=5, **asked).results
    assert sum(results.get("n", None, 5, f"risk tier={name}").value for name in ("Low", "High")) == 900
    for group in ("risk tier=High", "sex=F"):
        ratio = results.get("oe_ratio", "truth", 5, group)
        assert "Rubin" in ratio.method and ratio.lower < 1 < ratio.upper
    for change in results.detail(AddedAttributes).changes["sex"].values():
        assert change.lower < change.value < change.upper < change.lower + 0.05
        assert change.value == pytest.approx((change.lower + change.upper) / 2)
