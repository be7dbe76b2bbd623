"""Exact Shapley values of a risk that is a link function of a sum with one term for each variable.

Shapley values of the sum itself are trivial, but the link mixes the terms, and enumerating coalitions doubles in
cost with each variable. Written as a Fourier series, the link becomes a sum of products, exp(iw sum) = the product of
exp(iw term). The Shapley value of a product is the integral of a polynomial (Owen 1972, Management Science 18:P64),
which Gauss-Legendre quadrature gives exactly. So the cost is quadratic in the number of variables, time points enter
only in a last matrix product, and the one error is that of cutting off the series, below 1e-7.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...validation.arrays import Floats, kernel
from ...validation.tasks import map_tasks

_LANES = 48


@dataclass(frozen=True)
class Link:
    """Gives the risk from a sum z, and `inverse` z from the risk. Its slope is negligible outside `support`, and the
    slope's Fourier transform is negligible above `highest_frequency`."""

    inverse: Callable[[Floats], Floats]
    transform: Callable[[Floats], Floats]
    support: tuple[float, float]
    highest_frequency: float


def _gumbel_transform(frequency: Floats) -> Floats:
    from scipy.special import gamma

    return gamma(1 - 1j * frequency)


PROPORTIONAL_HAZARDS = Link(
    inverse=lambda risk: np.log(-np.log1p(-risk)),
    transform=_gumbel_transform,
    support=(-18.0, 3.2),
    highest_frequency=11.0,
)
LOGISTIC = Link(
    inverse=lambda risk: np.log(risk) - np.log1p(-risk),
    transform=lambda frequency: np.pi * frequency / np.sinh(np.pi * frequency),
    support=(-18.0, 18.0),
    highest_frequency=6.0,
)


@dataclass(frozen=True)
class AdditiveGame:
    """risk = link(sum of terms + offset). Terms are rows by variables, and there is an offset for each time; an
    infinite one means that every risk is then 0 or 1."""

    terms: Floats
    background: Floats
    offsets: Floats
    link: Link

    @property
    def period(self) -> float:
        """Long enough that no mixture of a patient and a background patient meets a repeat of the series."""
        both, offsets = np.vstack([self.terms, self.background]), self.offsets[np.isfinite(self.offsets)]
        offsets = offsets if len(offsets) else np.zeros(1)
        lowest, highest = both.min(axis=0).sum() + offsets.min(), both.max(axis=0).sum() + offsets.max()
        return float(max(highest - self.link.support[0], self.link.support[1] - lowest))

    @property
    def frequency_count(self) -> int:
        return int(self.link.highest_frequency * self.period / (2 * np.pi)) + 1

    @property
    def frequencies(self) -> Floats:
        return 2 * np.pi / self.period * np.arange(1, self.frequency_count + 1)

    @property
    def waves(self) -> Floats:
        """By frequency and time. The link is z / period + a constant + the real part of the sum of these times
        exp(i frequency z)."""
        frequencies, offsets = self.frequencies, np.where(np.isfinite(self.offsets), self.offsets, 0)
        coefficients = 2 * self.link.transform(frequencies) / (1j * frequencies * self.period)
        return coefficients[:, None] * np.exp(1j * np.outer(frequencies, offsets))


def additive_shap(game: AdditiveGame) -> Floats:
    """Rows by variables by times."""
    period, varies = game.period, np.isfinite(game.offsets)
    frequencies, waves = game.frequencies, game.waves
    # Nodes come in pairs, plus and minus, whose products are conjugates, so half of them are enough.
    nodes, weights = np.polynomial.legendre.leggauss((game.terms.shape[1] + 1) // 2)
    half = slice(len(nodes) // 2, None)
    quadrature = np.array([nodes[half], np.where(np.abs(nodes) < 1e-12, weights / 2, weights)[half]])
    task = partial(_block, _half_turns(game.background, frequencies), frequencies, quadrature, waves)
    blocks = [game.terms[start : start + _LANES] for start in range(0, len(game.terms), _LANES)]
    values = np.concatenate(map_tasks(task, blocks))
    values += (game.terms - game.background.mean(axis=0))[:, :, None] / period
    return values * varies


def _half_turns(terms: Floats, frequencies: Floats) -> Floats:
    """Cosine and sine of frequency x term / 2, by frequency, variable and row. The last variable is their sum."""
    angles = frequencies[:, None, None] * np.vstack([terms.T, terms.sum(axis=1)]) / 2
    return np.ascontiguousarray(np.stack([np.cos(angles), np.sin(angles)], axis=1))


def _block(background: Floats, frequencies: Floats, quadrature: Floats, waves: Floats, terms: Floats) -> Floats:
    spectrum = _product_shap(_half_turns(terms, frequencies), background, quadrature)
    parts = np.stack([np.real(waves), -np.imag(waves)], axis=1)
    return np.tensordot(spectrum, parts, axes=([0, 1], [0, 1])).transpose(1, 0, 2)


@kernel
def _product_shap(own: Floats, background: Floats, quadrature: Floats) -> Floats:
    """Real and imaginary Shapley values of exp(i frequency sum), by frequency, part, variable and row.

    With d half the phase between a row's term and a background row's, variable j gets 2i sin(d_j) times the mean
    phase of the two sums times the mean, over s from -1 to 1, of the product of the others' cos(d) + i s sin(d).
    """
    frequencies, _, width, lanes = own.shape
    variables, others = width - 1, background.shape[3]
    found = np.zeros((frequencies, 2, variables, lanes))
    cos, sin, total = np.empty((variables, lanes)), np.empty((variables, lanes)), np.empty((variables, lanes))
    before_real, before_imaginary = np.empty((variables, lanes)), np.empty((variables, lanes))
    real, imaginary = np.empty(lanes), np.empty(lanes)
    for k in range(frequencies):
        own_cos, own_sin, found_real, found_imaginary = own[k, 0], own[k, 1], found[k, 0], found[k, 1]
        for other in range(others):
            for j in range(variables):
                c, s = background[k, 0, j, other], background[k, 1, j, other]
                for lane in range(lanes):
                    cos[j, lane] = own_cos[j, lane] * c + own_sin[j, lane] * s
                    sin[j, lane] = own_sin[j, lane] * c - own_cos[j, lane] * s
                    total[j, lane] = 0.0
            for q in range(quadrature.shape[1]):
                node, weight = quadrature[0, q], quadrature[1, q]
                for lane in range(lanes):
                    real[lane], imaginary[lane] = weight, 0.0
                for j in range(variables):
                    for lane in range(lanes):
                        x, y, c, s = real[lane], imaginary[lane], cos[j, lane], node * sin[j, lane]
                        before_real[j, lane], before_imaginary[j, lane] = x, y
                        real[lane], imaginary[lane] = x * c - y * s, x * s + y * c
                for lane in range(lanes):
                    real[lane], imaginary[lane] = 1.0, 0.0
                for back in range(variables):
                    j = variables - 1 - back
                    for lane in range(lanes):
                        x, y, c, s = real[lane], imaginary[lane], cos[j, lane], node * sin[j, lane]
                        total[j, lane] += before_real[j, lane] * x - before_imaginary[j, lane] * y
                        real[lane], imaginary[lane] = x * c - y * s, x * s + y * c
            c = background[k, 0, variables, other] * 2 / others
            s = background[k, 1, variables, other] * 2 / others
            for lane in range(lanes):
                real[lane] = -(own_sin[variables, lane] * c + own_cos[variables, lane] * s)
                imaginary[lane] = own_cos[variables, lane] * c - own_sin[variables, lane] * s
            for j in range(variables):
                for lane in range(lanes):
                    share = total[j, lane] * sin[j, lane]
                    found_real[j, lane] += share * real[lane]
                    found_imaginary[j, lane] += share * imaginary[lane]
    return found
