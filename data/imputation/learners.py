"""Models of one column given the others. Each draws its parameters, or is fitted to a resample, so that imputations
differ by the uncertainty of the model as well as by chance."""

from typing import Any, Literal, Protocol

import numpy as np
from numpy.random import Generator

from ...validation.arrays import Floats, Ints
from ...validation.regression.fits import fit_logistic
from .features import Feature

Learner = Literal["regression", "cart", "forest"]
DONORS = 5
BANDS, FEWEST_IN_BAND = 5, 40
TREE_ROWS = 10_000
FOREST_TREES = 10


class Conditional(Protocol):
    def impute(self, x: Floats, random: Generator) -> Floats:
        """A value for each row of predictors."""
        ...


class MeanMatching:
    """Predictive mean matching of type 1 (van Buuren 2018, section 3.4): the value of one of about five recorded
    patients whose fitted mean is nearest to the mean drawn for this one. So only real values are imputed.

    When `banded`, the last predictor is the patient's own hazard. It changes the spread of a value as well as its
    mean, so donors come from the same band of it.
    """

    def __init__(self, x: Floats, values: Floats, feature: Feature, random: Generator, banded: bool) -> None:
        self.cuts = _band_cuts(x[:, -1]) if banded else np.empty(0)
        band, self.centre = np.searchsorted(self.cuts, x[:, -1]), x.mean(axis=0)
        x, scores = x - self.centre, feature.encode(values)[0].astype(float)
        scores -= scores.mean()
        gram = x.T @ x
        inverse = np.linalg.inv(gram + np.diag(1e-5 * np.diag(gram) + 1e-2))
        slopes = inverse @ (x.T @ scores)
        fitted = x @ slopes
        spread = np.sqrt(((scores - fitted) ** 2).sum() / random.chisquare(max(len(x) - x.shape[1] - 1, 3)))
        noise = np.linalg.cholesky((inverse + inverse.T) / 2) @ random.standard_normal(len(slopes))
        self.slopes, self.shift = slopes + spread * noise, spread * random.standard_normal() / np.sqrt(len(x))
        # Where most means tie, a drawn slope seldom changes the match, so resampled donors carry the uncertainty.
        tied = len(np.unique(fitted)) < len(x) / DONORS
        self.pools = []
        for number in range(len(self.cuts) + 1):
            donors = random.choice(rows := np.flatnonzero(band == number), len(rows), replace=tied)
            donors = donors[np.argsort(fitted[donors])]
            self.pools.append((fitted[donors], values[donors]))

    def impute(self, x: Floats, random: Generator) -> Floats:
        wanted, band = x @ self.slopes + self.shift - self.centre @ self.slopes, np.searchsorted(self.cuts, x[:, -1])
        imputed = np.empty(len(x))
        for number, (means, values) in enumerate(self.pools):
            rows = np.flatnonzero(band == number)
            rows = rows[np.argsort(wanted[rows])]
            imputed[rows] = values[_near(means, wanted[rows], random)]
        return imputed


def _band_cuts(hazard: Floats) -> Floats:
    """Bands that expect equal numbers of events, less those that would be short of donors."""
    ordered = np.sort(hazard)
    expected, cuts, below = np.cumsum(ordered), [], 0
    for cut in ordered[np.searchsorted(expected, expected[-1] * np.arange(1, BANDS) / BANDS)]:
        reached = int(np.searchsorted(ordered, cut, side="right"))
        if min(reached - below, len(ordered) - reached) >= FEWEST_IN_BAND:
            cuts, below = [*cuts, cut], reached
    return np.array(cuts)


def _near(means: Floats, wanted: Floats, random: Generator) -> Ints:
    """A place among the sorted means, drawn from the nearest one, its ties and its neighbours."""
    above = np.searchsorted(means, wanted).clip(0, len(means) - 1)
    below = np.maximum(above - 1, 0)
    nearest = means[np.where(wanted - means[below] < means[above] - wanted, below, above)]
    start, end = np.searchsorted(means, nearest), np.searchsorted(means, nearest, side="right")
    widen = np.maximum(DONORS - (end - start) + 1, 0) // 2
    return random.integers(np.maximum(start - widen, 0), np.minimum(end + widen, len(means)))


class LevelOdds:
    """Multinomial logistic regression, as each level against the commonest (Begg and Gray 1984). A light ridge
    keeps it finite where a predictor separates the levels."""

    def __init__(self, x: Floats, values: Floats, random: Generator) -> None:
        weights = random.exponential(size=len(x))
        self.levels, counts = np.unique(values, return_counts=True)
        reference = self.levels[counts.argmax()]
        self.coefficients = np.zeros((len(self.levels), x.shape[1] + 1))
        for place, level in enumerate(self.levels):
            if level != reference:
                rows = (values == level) | (values == reference)
                self.coefficients[place] = _log_odds(x[rows], values[rows] == level, weights[rows])

    def impute(self, x: Floats, random: Generator) -> Floats:
        log_odds = self.coefficients[:, 0] + x @ self.coefficients[:, 1:].T
        return self.levels[(log_odds + random.gumbel(size=log_odds.shape)).argmax(axis=1)]


def _log_odds(x: Floats, chosen: Floats, weights: Floats) -> Floats:
    fit = fit_logistic(x, chosen, weights=weights, ridge=0.5)
    if fit.converged:
        return fit.coefficients
    return np.append(np.log(weights[chosen].sum() / weights[~chosen].sum()), np.zeros(x.shape[1]))


class LeafDonors:
    """The value of a recorded patient in the same leaf of a tree (Burgette and Reiter 2010), or of one of several
    trees chosen at random (Doove et al. 2014). Trees grow on a bounded sample, and every row can be a donor."""

    def __init__(self, x: Floats, values: Floats, feature: Feature, random: Generator, trees: int) -> None:
        from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

        kind = DecisionTreeRegressor if feature.levels is None else DecisionTreeClassifier
        target = feature.encode(values)[0] if feature.levels is None else values.astype(int)
        x = x.astype(np.float32)
        self.trees: list[tuple[Any, Ints, Floats]] = []
        for _ in range(trees):
            donors = random.integers(len(x), size=len(x))
            grown = np.unique(donors[:TREE_ROWS])
            tree = kind(min_samples_leaf=DONORS, max_features=None if trees == 1 else 0.7, random_state=_seed(random))
            leaves = tree.fit(x[grown], target[grown]).apply(x[donors])
            order = np.argsort(leaves, kind="stable")
            self.trees.append((tree, leaves[order], values[donors][order]))

    def impute(self, x: Floats, random: Generator) -> Floats:
        imputed, chosen = np.empty(len(x)), random.integers(len(self.trees), size=len(x))
        for place, (tree, leaves, values) in enumerate(self.trees):
            if (rows := chosen == place).any():
                leaf = tree.apply(x[rows].astype(np.float32))
                start, end = np.searchsorted(leaves, leaf), np.searchsorted(leaves, leaf, side="right")
                imputed[rows] = values[random.integers(start, end)]
        return imputed


def _seed(random: Generator) -> int:
    return int(random.integers(2**31))


def fit_conditional(
    learner: Learner, x: Floats, values: Floats, feature: Feature, random: Generator, *, banded: bool
) -> Conditional:
    if learner != "regression":
        return LeafDonors(x, values, feature, random, 1 if learner == "cart" else FOREST_TREES)
    return MeanMatching(x, values, feature, random, banded) if feature.levels is None else LevelOdds(x, values, random)
