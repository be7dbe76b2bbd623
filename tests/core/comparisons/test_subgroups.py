import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohortlens.core.analyses.groups.added_attributes import AddedAttributes
from cohortlens.core.analyses.groups.subgroups import Subgroups
from cohortlens.core.comparisons.small_counts import Side, safe_cuts
from cohortlens.core.privacy import SUPPRESSED, Privacy
from cohortlens.core.report.answers.groups import served_worse
from cohortlens.data.errors import InputError


def banded(cohort):
    return cohort.assign(band=np.where(cohort.age < 70, "young", "old"))


def test_a_group_whose_risks_are_halved_is_named_and_adding_its_attribute_helps(simulate, study_of, text_of):
    cohort = banded(simulate(3000))
    cohort.loc[cohort.sex == "F", "risk"] /= 2
    report = study_of(cohort, intersections=[["sex", "band"]], reference_groups=["sex=m"], min_cell=0)
    results = report.results
    assert "Its risks are too low in the group" in served_worse(results)[0]
    assert "“Sex: F”" in served_worse(results)[0]
    assert results.get("n", None, 5, "sex & band=F & old").value == ((cohort.sex == "F") & (cohort.age >= 70)).sum()
    assert results.detail(AddedAttributes).changes["sex"]["brier"].upper < 0
    women, men = (results.get("specificity", "risk", 5, f"sex={sex}", 0.35).value for sex in "FM")
    gap, adjusted = (
        results.get(f"false_positive_rate_gap{end}", "risk", 5, "sex=F", 0.35) for end in ("", "_adjusted")
    )
    assert gap.value == pytest.approx(men - women)
    assert adjusted.lower < gap.lower < gap.value < gap.upper < adjusted.upper
    for expected in ("Sex: calibration", "Sex: decision curves", "band of a strong predictor", "Interaction, p"):
        assert expected in text_of(report, "subgroups")


def test_a_true_model_is_not_blamed_for_unequal_sensitivity(simulate, study_of):
    results = study_of(banded(simulate(3000)), subgroups=["band"], reference_groups=["band=old"], min_cell=0).results
    assert results.get("sensitivity_gap_adjusted", "risk", 5, "band=young", 0.35).upper < 0
    assert served_worse(results)[0].startswith("Inconclusive")


def test_a_score_that_means_nothing_in_one_group_shows_an_interaction(simulate, study_of):
    cohort = simulate(2000)
    cohort.loc[cohort.sex == "F", "age"] = cohort.age[cohort.sex == "F"].to_numpy()[::-1]
    results = study_of(cohort, subgroups=["sex"], models=[{"kind": "score", "source": "age"}]).results
    assert results.detail(Subgroups).groupings[0].interaction.p_value < 0.001


def test_few_events_are_said_to_be_too_few(simulate, study_of, text_of):
    cohort = simulate().assign(unit=["small"] * 14 + ["main"] * 586)
    report = study_of(cohort, subgroups=["unit"], min_cell=0)
    assert served_worse(report.results)[0] == "Too few events to judge."
    assert "too few events to judge" in text_of(report, "subgroups")
    assert report.results.get("oe_ratio", "risk", 5, "unit=small").value is not None


def test_no_small_count_can_be_had_by_subtracting_groups(simulate, study_of):
    cohort = simulate(900).assign(unit=np.tile(["a", "b", "c"], 300))
    cell = cohort.index[(cohort.unit == "a") & (cohort.sex == "F")]
    cohort.loc[cell, "died_5y"] = 1 * (np.arange(len(cell)) < 2)
    results = study_of(cohort, time=None, intersections=[["sex", "unit"]]).results
    cells = [(sex, unit) for sex in "FM" for unit in "abc"]
    names = [f"sex & unit={sex} & {unit}" for sex, unit in cells]
    sums = {name: [other == name for other in names] for name in names} | {None: [True] * 6}
    sums |= {f"sex={sex}": [c[0] == sex for c in cells] for sex in "FM"}
    sums |= {f"unit={unit}": [c[1] == unit for c in cells] for unit in "abc"}
    known = [row for name, row in sums.items() if results.get("events", None, None, name) != SUPPRESSED]
    assert np.linalg.matrix_rank(np.array([*known, sums[names[0]]], float)) > np.linalg.matrix_rank(
        np.array(known, float)
    )
    for name in (name for name in names if results.get("events", None, None, name) == SUPPRESSED):
        assert results.get("net_benefit", "risk", None, name, 0.35) == SUPPRESSED
        assert not [curve for curve in results.curves if curve.group == name and curve.x]


def test_decision_curves_by_group_step_over_small_counts(simulate, study_of):
    cohort = simulate()
    results = study_of(cohort, time=None, subgroups=["sex"]).results
    for sex, rows in cohort.groupby("sex"):
        thresholds = results.curve("decision_curve", "risk", None, f"sex={sex}").x
        cells = rows.groupby([np.searchsorted(thresholds, rows.risk, side="right"), "died_5y"]).size()
        assert len(thresholds) > 4 and cells.min() >= 5


def test_the_histogram_keeps_its_whole_area(simulate, study_of):
    results = study_of(simulate(150)).results
    for side in ("cases", "controls"):
        assert sum(results.curve(f"distribution_{side}", "risk", 5).y) == pytest.approx(1, abs=1e-3)


@given(st.lists(st.lists(st.integers(0, 9)), min_size=2, max_size=2), st.permutations(range(1, 10)))
def test_safe_cuts_leave_no_small_count(values, wanted):
    sides, privacy = [Side(np.sort(own)) for own in values], Privacy(3)
    cuts = safe_cuts(privacy, sides, wanted)
    counts = [count for own in values for count in np.bincount(np.searchsorted(cuts, own, side="right"))]
    assert not cuts or not privacy.is_small(*counts)
    assert safe_cuts(Privacy(0), sides, wanted) == sorted(wanted)


def test_many_groups_take_one_row_each(simulate, study_of):
    report = study_of(simulate(2000).assign(ward=np.arange(2000) % 25), time=None, subgroups=["ward"])
    section = next(section for section in report.document.sections if section.id == "subgroups")
    assert sum(len(block.rows) for block in section.blocks if block.type == "table") < 32


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"subgroups": ["sex"], "reference_groups": ["sex=X"]}, "no patient has that value"),
        ({"reference_groups": ["sex=F"]}, "names no --subgroup column"),
        ({"subgroups": ["sex"], "reference_groups": ["sex=F", "sex=M"]}, "given twice"),
        ({"intersections": [["sex"]]}, "two or three different columns"),
        ({"intersections": [["sex", "colour"]]}, "no column 'colour'"),
    ],
)
def test_refusals(simulate, study_of, settings, message):
    with pytest.raises(InputError, match=message):
        study_of(simulate(200), **settings)
