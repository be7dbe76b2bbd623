"""What few patients must neither stop, nor give away, nor be allowed to prove."""

import numpy as np
import pandas as pd
import pytest

from cohortlens.core.analyses.committee.acceptance import Acceptance
from cohortlens.core.analyses.measures.sensitivity import Sensitivity
from cohortlens.core.analyses.measures.tiers import Tiers
from cohortlens.core.analyses.model import importance
from cohortlens.core.analyses.model.updating import Updating
from cohortlens.core.analyses.patients.quality import Quality
from cohortlens.validation.measures.calibration import link, outcome_regression
from cohortlens.validation.outcome import Outcome
from cohortlens.validation.regression.fits import fit_cox


def table(missed, found, cleared, false_alarms, **columns):
    """Patients with this two-by-two table at a threshold of 0.35."""
    counts = [missed, found, cleared, false_alarms]
    risk = np.repeat([0.2, 0.6, 0.15, 0.5], counts) + np.linspace(0, 0.1, sum(counts))
    return pd.DataFrame({"died_5y": np.repeat([1, 1, 0, 0], counts), "risk": risk, **columns})


def test_no_difference_or_other_table_undoes_the_rounding_of_net_benefit(study_of):
    cohort = pd.concat([table(2, 21, 30, 14, sex="F"), table(1, 17, 25, 9, sex="M")]).assign(other=lambda f: f.risk / 2)
    models = [{"kind": "risk", "source": name} for name in ("risk", "other")]
    more = {"update": "auto", "rerun_only": ["sex == 'F'"]}
    results = study_of(cohort, time=None, models=models, subgroups=["sex"], **more).results

    def benefit(group=None, model="risk", metric="net_benefit"):
        return results.get(metric, model, None, group, 0.35)

    assert "rounded" in benefit().reason
    for metric in ("net_benefit", "net_benefit_gain"):
        shown = benefit("sex=M", metric=metric).value - benefit("sex=F", metric=metric).value
        for form in ("_gap", "_gap_adjusted"):
            gap = benefit("sex=M", metric=metric + form)
            assert gap.value == pytest.approx(shown) and gap.lower <= gap.value <= gap.upper
    assert benefit(model="risk-other").value == pytest.approx(benefit().value - benefit(model="other").value)
    main, women = results.detail(Sensitivity).variations
    assert main.estimates["net_benefit"] == benefit() == results.detail(Updating).stages[0].performance["net_benefit"]
    assert women.estimates["net_benefit"].value == benefit("sex=F").value


def test_a_site_whose_net_benefit_is_rounded_is_still_pooled(study_of):
    cohort = pd.concat([table(2, 21, 30, 14, site="A"), table(1, 17, 25, 9, site="B")])
    results = study_of(cohort, time=None, site="site").results
    assert results.get("net_benefit", "risk", None, "pooled", 0.35).value == pytest.approx(0.22, abs=0.05)


def test_too_few_events_for_the_comparator_do_not_stop_the_study(study_of):
    results = study_of(table(0, 1, 30, 14, age=np.arange(45)), time=None, comparator=["age"], min_cell=0).results
    assert [model.name for model in results.models] == ["risk"]
    assert any("comparator could not be fitted" in caveat for caveat in results.caveats)


def test_a_perfect_ranking_of_a_few_patients_meets_no_criterion(study_of):
    criteria = [{"metric": "auc", "minimum": 0.99}]
    results = study_of(table(0, 5, 6, 0), time=None, criteria=criteria).results
    assert results.get("auc", "risk").value == 1
    assert results.detail(Acceptance).tally() == {"inconclusive": 1}


def test_a_model_too_wide_to_shuffle_says_so(simulate, study_of, formula_file, monkeypatch):
    monkeypatch.setattr(importance, "MOST_INPUTS", 1)
    results = study_of(simulate(200), models=[{"kind": "model", "source": str(formula_file)}]).results
    assert "over 1 inputs" in results.detail(importance.PermutationImportance).reason


def test_a_likelihood_that_goes_flat_has_not_converged():
    """The one event shares the highest risk, so the slope is infinite. R's coxph warns of the same."""
    risk, time = np.array([0.1, 0.1, 0.3, 0.3, 0.3, 0.6, 0.6]), np.array([2.0, 3, 2, 0, 0, 3, 3])
    assert not fit_cox(link(risk, "survival")[:, None], time, np.arange(7) == 6).converged


def test_the_competing_risks_slope_is_found_with_two_events():
    """R: glm(y ~ cloglog(p), gaussian(make.link("cloglog")), start = 0:1, control = glm.control(1e-15, 5000))."""
    event = np.isin(np.arange(1, 41), [16, 21])
    window = Outcome.of(event, np.where(event, 1.0, 5.0), competing=True).at(3.0)
    linked = link(np.linspace(0.02, 0.4, 40)[window.order], "competing")
    fit = outcome_regression(window, linked[:, None]).fit(window.weight)
    assert fit.converged and fit.coefficients == pytest.approx([-2.83818928, 0.07980004], abs=1e-5)


def test_neither_a_finding_nor_the_stand_in_threshold_tells_how_few_had_the_event(study_of):
    found = [study_of(table(1, few, 50 - few, 12), time=None, thresholds=[]).results for few in (1, 2, 3)]
    assert {results.thresholds[0] for results in found} == {0.04}
    assert not any(finding.count for results in found for finding in results.findings if finding.column == "died_5y")


def test_missingness_does_not_tell_how_few_lack_the_outcome(study_of):
    def missingness(without_outcome):
        cohort = table(50, 50, 100, 100, ward=["A", "B"] * 150).astype({"died_5y": float})
        cohort.loc[:19, "risk"] = cohort.loc[20 : 19 + without_outcome, "died_5y"] = np.nan
        return study_of(cohort, time=None, subgroups=["ward"]).results.detail(Quality).missingness

    assert missingness(1) == missingness(2) == missingness(3)
    assert [str(count) for count in missingness(2).by_row] == ["275 to 279", "20 to 24", "0", "0"]


@pytest.mark.parametrize(("missed", "sensitivity"), [(10, 0.75), (2, None)])
def test_a_score_has_rates_of_flagging_at_its_cutoff(study_of, missed, sensitivity):
    cohort = table(missed, 30, 60, 20).assign(points=lambda rows: 1.0 * (rows.risk > 0.35))
    results = study_of(cohort, time=None, models=[{"kind": "score", "source": "points"}], tier_cutoffs=[1]).results
    assert results.get("sensitivity", "points", at=1).value == sensitivity
    assert results.get("ppv", "points", at=1).value == (sensitivity and 0.6)


def test_no_step_within_or_between_curves_and_tables_is_a_small_count(simulate, study_of):
    """With complete follow-up, each curve gives back the number of cases and of controls below some cuts."""
    cohort = simulate(400)
    results = study_of(cohort, time=None, subgroups=["sex"]).results
    roc, grouped = (results.curve(name, "risk", None) for name in ("roc", "grouped_risk"))
    thresholds = results.curve("decision_curve", "risk", None).x
    assert min(len(roc.x), len(thresholds)) > 10 and 0.35 in thresholds and len(grouped.x) == 10
    for died, rates in ((1, roc.y), (0, roc.x)):
        risks = cohort.risk[cohort.died_5y == died]
        above = {round(rate * len(risks)) for rate in rates} | {(risks >= at).sum() for at in thresholds}
        assert np.diff(sorted(above)).min() >= 5
    for sex in "FM":
        own = results.curve("decision_curve", "risk", None, f"sex={sex}").x
        rest = cohort[cohort.sex != sex]
        assert set(own) <= set(thresholds)
        assert rest.groupby([np.searchsorted(own, rest.risk, side="right"), "died_5y"]).size().min() >= 5


@pytest.mark.parametrize("seed", range(3))
def test_nor_between_the_roc_curve_and_learned_tiers_or_youden_s_threshold(simulate, study_of, tmp_path, seed):
    cohort = simulate(400, seed=seed)
    simulate(400, seed=9).to_csv(earlier := tmp_path / "earlier.csv", index=False)
    settings = {"tier_search": "logrank", "development_cohort": str(earlier), "paper_measures": True}
    results = study_of(cohort, time=None, **settings).results
    youden, roc = results.get("youden_threshold", "risk").value, results.curve("roc", "risk", None)
    cuts = [youden] * (results.get("accuracy", "risk", at=youden).value is not None)
    cuts += [] if results.detail(Tiers).blurred else results.detail(Tiers).cutoffs
    assert cuts
    for died, rates in ((1, roc.y), (0, roc.x)):
        risks = cohort.risk[cohort.died_5y == died]
        above = {round(rate * len(risks)) for rate in rates} | {(risks >= at).sum() for at in cuts}
        assert np.diff(sorted(above)).min() >= 5


def test_a_few_lost_patients_do_not_spare_net_benefit_its_rounding(study_of):
    cohort = pd.concat([table(2, 21, 30, 14, sex="F"), table(9, 17, 25, 19, sex="M")], ignore_index=True)
    cohort = cohort.assign(death=cohort.died_5y, years=6 - 4 * cohort.died_5y)
    cohort.loc[[30, *range(130, 137)], "years"] = 1
    results = study_of(cohort, subgroups=["sex"]).results
    assert "rounded" in results.get("net_benefit", "risk", 5, "sex=F", 0.35).reason


def test_a_rerun_without_events_does_not_stop_the_study(study_of):
    cohort = table(10, 30, 60, 20, ward=np.repeat([0, 1], [100, 20]))
    rerun = study_of(cohort, time=None, rerun_only=["ward == 1"]).results.detail(Sensitivity).variations[1].estimates
    assert (rerun["events"].value, rerun["oe_ratio"].value) == (0, 0)
    assert rerun["auc"].reason == "No patient had the event."
