"""Baseline tables, attrition and re-runs, as a study asks for them."""

import json

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

from cohortlens.core.analyses.patients.attrition import Attrition
from cohortlens.core.analyses.patients.correlations import Correlations
from cohortlens.core.analyses.patients.group_tables import GroupTables
from cohortlens.core.analyses.patients.imputation import Imputation
from cohortlens.core.analyses.patients.inclusion import InclusionWeighting
from cohortlens.core.balance.tallies import is_imbalanced
from cohortlens.core.privacy import Count
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study
from cohortlens.data.errors import InputError
from cohortlens.validation.balance import SEPARATE

SURVIVAL = {"event": "death", "time": "years", "time_unit": "years", "horizons": ["5"]}


@pytest.fixture
def results_of(tmp_path):
    def run(frame, **settings):
        frame.to_csv(tmp_path / "patients.csv", index=False)
        models = [{"kind": "risk", "source": "risk"}]
        study = {"cohort": str(tmp_path / "patients.csv"), "event": "died_5y", "models": models, "bootstrap": 40}
        report = run_study(make_study(study | settings))
        assert report.document.sections
        return report.results

    return run


def rows_of(results, kind):
    table = next(table for table in results.detail(GroupTables).tables if table.kind == kind)
    return {row.column: row for row in table.rows}


def test_a_table_for_any_grouping(results_of, simulate):
    from scipy.stats import ttest_ind

    frame = simulate()[["age", "sex", "died_5y", "risk"]]
    frame = frame.assign(ward=np.where(frame.died_5y == 1, "east", "west"))
    results = results_of(frame, compare_by=["died_5y"], correlations=True)
    rows, ages = rows_of(results, "column"), [frame.age[frame.died_5y == code] for code in (0, 1)]
    assert rows["age"].cells[1].mean_and_sd == pytest.approx([ages[1].mean(), ages[1].std()], rel=1e-3)
    assert rows["age"].p_value == pytest.approx(ttest_ind(*ages, equal_var=False).pvalue)
    assert rows["age"].adjusted_p_value == pytest.approx(4 * rows["age"].p_value)
    assert rows["sex"].cells[0].levels["F"].count.exact == ((frame.sex == "F") & (frame.died_5y == 0)).sum()
    assert rows["ward"].smd.reason == SEPARATE
    found = results.detail(Correlations)
    assert found.spearman[found.columns.index("age")][found.columns.index("risk")] == pytest.approx(
        frame.age.rank().corr(frame.risk.rank()), abs=0.005
    )


def test_small_cells_and_groups_cannot_be_worked_out(results_of, simulate):
    frame = simulate()[["age", "died_5y", "risk"]].assign(site=["A"] * 300 + ["B"] * 200 + ["C"] * 98 + ["D"] * 2)
    frame["hiv"] = np.where((frame.index < 2) | frame.index.isin(range(300, 400)) | (frame.index >= 560), "yes", "no")
    table = results_of(frame, compare_by=["site"]).detail(GroupTables).tables[0]
    assert (table.groups, table.sizes[2]) == (["A", "B", "Other (rare)"], Count(100, 100))
    row = next(row for row in table.rows if row.column == "hiv")
    assert [cell.levels["yes"].count for cell in row.cells] == [Count(1, 4), Count(100, 100), None]
    assert row.cells[0].levels["no"].count is None
    assert (row.smd.value, row.p_value) == (None, None)


def test_development_patients_from_rows_or_from_a_paper(results_of, simulate, tmp_path):
    frame, earlier = simulate()[["age", "sex", "died_5y", "risk"]], simulate(900, seed=1)[["age", "sex"]]
    earlier["age"] -= 4
    earlier.assign(sex=earlier.sex.str.lower()).rename(columns={"age": "Age"}).to_csv(tmp_path / "earlier.csv")
    columns = {"age": {"mean": earlier.age.mean(), "sd": earlier.age.std()}}
    columns["sex"] = {"shares": {"m": (earlier.sex == "M").mean()}}
    results = results_of(
        frame,
        development_cohort=str(tmp_path / "earlier.csv"),
        development_summaries={"patients": 900, "columns": columns},
    )
    from_rows, from_paper = (table.rows for table in results.detail(GroupTables).tables)
    assert [row.column for row in from_rows] == ["age", "sex"]
    assert [is_imbalanced(row.smd) for row in from_rows] == [True, False]
    for one, other in zip(from_rows, from_paper, strict=True):
        assert (one.smd.value, one.smd.lower, one.p_value) == pytest.approx(
            (other.smd.value, other.smd.lower, other.p_value)
        )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"development_summaries": {"columns": {"agee": {"mean": 60, "sd": 9}}}}, "'agee'.*Did you mean 'age'"),
        ({"development_summaries": {"columns": {"age": {"mean": 60}}}}, "Give a 'mean' and 'sd'"),
        ({"development_summaries": {"columns": {"sex": {"shares": {"F": 0.5, "M": 0.2}}}}}, "add up to 70%"),
        ({"development_summaries": {"columns": {"sex": {"shares": {"1": 0.5, "2": 0.5}}}}}, "none of its levels"),
        ({"compare_by": ["age"]}, "too many for --compare-by"),
        ({"compare_by": ["sx"]}, "no column 'sx'"),
        ({"impute_with": ["sx"]}, "no column 'sx'"),
        ({"missing": "mean"}, "'missing'.*'multiple'"),
    ],
)
def test_bad_settings_are_refused(results_of, simulate, settings, message):
    with pytest.raises(InputError, match=message):
        results_of(simulate(200), **settings)


def test_weighting_undoes_exclusion_that_depends_on_what_is_recorded(results_of, simulate):
    whole = simulate(20_000)[["age", "sex", "died_5y", "risk"]]
    unknown = np.random.default_rng(0).random(len(whole)) < 1 / (1 + np.exp(0.5 - 0.12 * (whole.age - 70)))
    frame = whole.assign(died_5y=whole.died_5y.mask(unknown))
    results = results_of(frame, weight_for_inclusion=True, attrition_tables=True)
    weighted = next(r.estimate for r in results.detail(InclusionWeighting).values if r.metric == "observed_risk")
    assert results.get("observed_risk").upper < whole.died_5y.mean() - 0.03
    assert weighted.lower < whole.died_5y.mean() < weighted.upper < weighted.lower + 0.04
    assert rows_of(results, "excluded")["age"].smd == results.get("smd", at="age")


def test_loss_is_told_from_the_end_of_the_data(results_of, simulate):
    """Recruitment drifts towards men, while only the old are really lost."""
    frame, random = simulate(4000, mean_follow_up=1e9), np.random.default_rng(0)
    possible = np.where(frame.sex == "M", random.uniform(1, 6, 4000), random.uniform(3, 9, 4000))
    left = np.where(frame.age > 74, random.exponential(4, 4000), np.inf)
    years = np.minimum.reduce([frame.years, possible, left])
    start = pd.Timestamp("2024-12-31") - pd.to_timedelta((365.25 * possible).round(), "D")
    frame = frame.assign(death=(years == frame.years) * 1, years=years, start=start)
    dates = {"index_date": "start", "extract_date": "2024-12-31"}
    results = results_of(
        frame[["age", "sex", "years", "death", "risk", "start"]], attrition_tables=True, **SURVIVAL, **dates
    )
    flagged = {
        (metric, name)
        for metric in ("smd_lost", "smd_administrative")
        for name in ("age", "sex")
        if is_imbalanced(results.get(metric, None, 5.0, at=name))
    }
    assert flagged == {("smd_lost", "age"), ("smd_administrative", "sex")}
    assert (
        results.detail(Attrition).censoring[0].lost.exact
        == ((years == left) & (years < np.minimum(5, possible - 0.5))).sum()
    )
    assert rows_of(results, "lost")["age"].p_value < 1e-10


def test_follow_up_and_loss_in_a_weighted_sample_are_the_population_s(results_of, simulate):
    """The answer is the table with each row written out as often as its weight says."""
    frame = simulate(600)[["age", "years", "death", "risk"]]
    frame["weight"] = np.where((frame.death == 1) | (frame.age > 70), 1, 6)
    weighted = results_of(frame, weight="weight", attrition_tables=True, **SURVIVAL)
    whole = results_of(frame.loc[frame.index.repeat(frame.weight)], **SURVIVAL)
    assert weighted.get("median_follow_up").value == whole.get("median_follow_up").value
    found, expected = (results.get("smd_lost", None, 5.0, at="age").value for results in (weighted, whole))
    # The variances' divisors, n - 1, differ.
    assert found == pytest.approx(expected, rel=0.01)
    assert (rows_of(weighted, "lost")["age"].smd.value, rows_of(weighted, "lost")["age"].p_value) == (found, None)


def test_the_model_s_own_rule_comes_before_imputation(results_of, simulate, formula_file):
    formula = json.loads(formula_file.read_text())
    formula["inputs"]["sex"] |= {"missing": "default", "default": "F"}
    formula_file.write_text(json.dumps(formula))
    frame = simulate(400).drop(columns=["died_5y", "risk"])
    frame.loc[:49, "sex"], frame.loc[40:99, "age"] = None, np.nan
    settings = {"models": [{"kind": "model", "source": str(formula_file)}], "thresholds": [0.3], **SURVIVAL}
    found = results_of(frame, imputations=5, **settings).detail(Imputation)
    assert [(column.column, column.imputed.exact) for column in found.columns] == [("age", 60)]
    excluded = results_of(frame, missing="exclude", **settings)
    for rerun in found.complete_cases:
        assert rerun.estimate.value == pytest.approx(excluded.get(rerun.metric, rerun.model, 5.0, at=rerun.at).value)


def test_everything_reaches_the_report_from_the_command_line(cli, simulate, formula_file, tmp_path):
    frame = simulate(400).drop(columns=["died_5y", "risk"])
    frame.loc[:49, "sex"], frame.loc[40:99, "age"], frame.loc[370:, "death"] = None, np.nan, np.nan
    frame.to_csv(tmp_path / "patients.csv", index=False)
    (tmp_path / "paper.yaml").write_text("patients: 900\ncolumns:\n  age: {quantiles: {0.25: 55, 0.5: 60, 0.75: 66}}\n")
    options = "--event death --time years --time-unit years --horizon 5 --bootstrap 40 --imputations 5 --compare-by sex"
    options += " --attrition-tables --correlations --weight-for-inclusion"
    files = ["--model", formula_file, "--development-summaries", tmp_path / "paper.yaml", "--out", tmp_path / "out"]
    status, printed = cli("validate", tmp_path / "patients.csv", *options.split(), *files)
    assert status == 0, printed
    pages = [" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "out" / "report.pdf").pages]
    assert "as if inputs were complete" in pages[0]
    for phrase in (
        "Complete cases only",
        "Mean imputed value",
        "the development patients differ in: Age",
        "Characteristics by Sex",
        "Excluded against analysed",
        "Still at risk",
        "Spearman correlations",
        "weighted for the probability",
    ):
        assert phrase in " ".join(pages)
