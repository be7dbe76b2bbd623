"""Tests of a baseline table, and the limits of SMDs, against R 4 (stats, survival) on the GBSG trial."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sksurv.datasets import load_gbsg2

from cohortlens.core.balance.tables import hidden_cells
from cohortlens.core.privacy import Privacy
from cohortlens.validation.balance import SEPARATE, Moments, smd_of_shares
from cohortlens.validation.comparison.baseline_tests import bonferroni, kruskal_wallis, loss_test, table_test, welch

PATIENTS, OUTCOME = load_gbsg2()


def split(column, by):
    return [group.to_numpy(float) for _, group in PATIENTS[column].groupby(PATIENTS[by], observed=True)]


def test_means_and_ranks():
    def moments(groups):
        return [Moments.of(values, np.ones(len(values))) for values in groups]

    # oneway.test(size ~ grade); t.test(size ~ hormon); kruskal.test(nodes ~ grade)
    assert welch(moments(split("tsize", "tgrade"))).p_value == pytest.approx(0.0150164693334)
    assert welch(moments(split("tsize", "horTh"))).p_value == pytest.approx(0.470404388146)
    assert kruskal_wallis(split("pnodes", "tgrade")).p_value == pytest.approx(0.00347816229025)


@pytest.mark.parametrize(
    ("counts", "name", "p_value", "tolerance"),
    [
        # Two published tables; then chisq.test, fisher.test and chisq.test(simulate.p.value = TRUE, B = 1e6).
        ([[1323, 1196], [572, 508]], "chi-square", 0.836, 5e-4),
        ([[2428, 91], [1965, 101]], "chi-square", 0.038, 5e-4),
        ([[3, 8], [9, 2]], "chi-square", 0.032284354, 1e-8),
        ([[3, 1], [1, 3]], "Fisher", 0.4857143, 1e-7),
        ([[3, 2], [1, 7], [6, 1]], "simulated chi-square", 0.01787, 0.004),
    ],
)
def test_tables(counts, name, p_value, tolerance):
    found = table_test(np.array(counts))
    assert (found[0], found[1].p_value) == (name, pytest.approx(p_value, abs=tolerance))


def test_loss_is_the_cox_score_test():
    # coxph(Surv(days + lost / 2, lost) ~ x, ties = "breslow")$score, lost being censored before day 1826
    time, lost = OUTCOME["time"], ~OUTCOME["cens"] & (OUTCOME["time"] < 1826)
    assert loss_test(PATIENTS[["age"]].to_numpy(float), time, lost).statistic == pytest.approx(0.0340999429839)
    by_grade = loss_test(np.eye(3)[PATIENTS["tgrade"].cat.codes], time, lost)
    assert (by_grade.statistic, by_grade.degrees) == (pytest.approx(5.25849509276), 2)


def test_bonferroni_counts_only_the_tests_made():
    assert bonferroni([0.01, None, 0.6]) == [0.02, None, 1.0]


def test_many_levels_do_not_look_imbalanced_by_chance():
    random, shares = np.random.default_rng(0), np.full(10, 0.1)
    found = [
        smd_of_shares(random.multinomial(60, shares) / 60, random.multinomial(600, shares) / 600, 60, 600)
        for _ in range(300)
    ]
    assert np.mean([smd.value for smd in found]) > 0.35
    assert np.mean([smd.lower > 0.1 for smd in found]) < 0.08


@given(st.lists(st.integers(1, 50), min_size=2, max_size=8), st.data())
def test_separate_levels_never_look_balanced(counts, data):
    first = np.arange(len(counts)) < data.draw(st.integers(1, len(counts) - 1))
    a, b = counts * first, counts * ~first
    assert smd_of_shares(a / a.sum(), b / b.sum(), a.sum(), b.sum()).reason == SEPARATE
    a, b = 100.0 * a, 100.0 * b
    b[0] = 1
    assert smd_of_shares(a / a.sum(), b / b.sum(), a.sum(), b.sum()).lower > 1


@given(st.integers(2, 5), st.integers(2, 5), st.data())
def test_no_hidden_cell_follows_from_the_margins(rows, columns, data):
    cells = st.lists(st.sampled_from([0, 1, 3, 7, 20, 90]), min_size=rows * columns, max_size=rows * columns)
    counts = np.reshape(data.draw(cells), (rows, columns))
    hidden = hidden_cells(counts, Privacy(5))
    assert hidden[(counts > 0) & (counts < 5)].all()
    places = np.argwhere(hidden)
    margins = np.vstack([places[:, 0] == np.arange(rows)[:, None], places[:, 1] == np.arange(columns)[:, None]]) * 1.0
    for cell in np.eye(len(places)):
        assert np.linalg.matrix_rank(np.vstack([margins, cell])) > np.linalg.matrix_rank(margins)
