"""Steps that judge variables one at a time, or in pairs."""

import numpy as np

from ....validation.arrays import Floats
from ..budget import Budget
from ..learners.from_rows import standardiser
from ..learners.likelihood import Likelihood
from ..recipe import Correlation, InformationGain, Univariate
from ..sample import Sample
from .traces import Selected

GAIN_BINS = 5


def score_tests(sample: Sample) -> Floats:
    """The log p-value of each variable alone, by the score test of Cox or logistic regression."""
    from scipy.stats import chi2

    likelihood = Likelihood(sample.outcome)
    weight, rate = likelihood.weight, np.average(likelihood.event, weights=likelihood.weight)
    null = np.full(len(weight), np.log((rate + 1e-9) / (1 - rate + 1e-9)) if sample.binary else 0.0)
    residual, x = likelihood.at(null)[1], standardiser(sample.x).apply(sample.x)[likelihood.order]
    columns, found = np.ascontiguousarray((x - np.average(x, axis=0, weights=weight)).T), []
    for place in range(len(sample.variables)):
        own = columns[sample.origins == place]
        score, information = own @ residual, likelihood.information(null, own)
        solution, _, rank, _ = np.linalg.lstsq(information, score, rcond=1e-9)
        found.append((score @ solution / weight.mean(), max(int(rank), 1)))
    return np.maximum(chi2.logsf(*np.transpose(found)), -1e3 - np.transpose(found)[0])


def univariate(step: Univariate, sample: Sample, budget: Budget, seed: int) -> Selected:
    log_p = score_tests(sample)
    return Selected.of(sample.names, log_p < np.log(step.p_below), -log_p)


def correlation(step: Correlation, sample: Sample, budget: Budget, seed: int) -> Selected:
    """Of two variables correlated at or beyond the limit, keeps the one more strongly tied to the outcome."""
    from scipy.stats import rankdata

    x = rankdata(sample.x, axis=0) if step.method == "spearman" else sample.x
    x, log_p = standardiser(x).apply(x), score_tests(sample)
    alike, kept = np.abs(x.T @ x) / len(x) >= step.limit - 1e-12, np.zeros(len(sample.variables), bool)
    for place in np.argsort(log_p, kind="stable"):
        kept[place] = not alike[np.ix_(sample.origins == place, kept[sample.origins])].any()
    return Selected.of(sample.names, kept, -log_p)


def information_gains(sample: Sample) -> tuple[Floats, Floats]:
    """How far each variable, in fifths or by level, lowers the entropy (in nats) of the event by the horizon, and
    the degrees of freedom. Rows are weighted for censoring."""
    from scipy.special import entr

    window = sample.outcome.at(None if sample.binary else sample.horizon)
    weight = window.whole.weights[:, 0] / window.whole.weights.sum()
    gains, degrees = [], []
    for place in range(len(sample.variables)):
        own = sample.x[:, sample.origins == place][window.order]
        values = own @ np.arange(1, own.shape[1] + 1)
        if own.shape[1] == 1 and len(np.unique(values)) > GAIN_BINS:
            values = np.searchsorted(np.quantile(values, np.arange(1, GAIN_BINS) / GAIN_BINS), values)
        bins = np.unique(values, return_inverse=True)[1]
        table = np.array([np.bincount(bins, weight * flags) for flags in (window.case, window.control)])
        gains.append(entr(table.sum(axis=0)).sum() + entr(table.sum(axis=1)).sum() - entr(table).sum())
        degrees.append(max(bins.max(), 1))
    return np.array(gains), np.array(degrees)


def information_gain(step: InformationGain, sample: Sample, budget: Budget, seed: int) -> Selected:
    """Keeps a gain larger than chance gives: twice the rows times the gain is then a chi-square."""
    from scipy.stats import chi2

    gains, degrees = information_gains(sample)
    known = np.count_nonzero(sample.outcome.at(None if sample.binary else sample.horizon).whole.weights)
    return Selected.of(sample.names, chi2.sf(2 * known * gains, degrees) < step.p_below, gains)
