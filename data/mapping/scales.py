"""Whether a column's values are on the scale that a model's file describes."""

import numpy as np

from ...validation.arrays import Floats
from ..variables import Variable
from .units import POWERS_OF_TEN, Conversion, Quantity, conversions_for, quantity_of

FAR_APART = 4.0
UNLIKE = 6.0
ALIKE = 1.8


def scale_mismatch(name: str, variable: Variable, values: Floats, header: str) -> Conversion | None:
    """The conversion that the model's unit, development summary, range or typical value calls for, if there is one."""
    quantity, median = quantity_of(name, variable.label), float(np.median(values))
    known = [c for c in conversions_for(quantity, median) if c.source]
    if quantity and (found := _against_unit(quantity, variable, median, header)):
        return found
    tried = [*known, *POWERS_OF_TEN]
    tests = (_against_summary, _against_range, _against_typical)
    return next(filter(None, (test(variable, values, tried) for test in tests)), None)


def _against_unit(quantity: Quantity, variable: Variable, median: float, header: str) -> Conversion | None:
    """The model names its unit, and the column's header or its median shows another."""
    if (wanted := quantity.unit_in(variable.unit or "")) is None:
        return None
    typical, stated = quantity.typical * quantity.units[wanted], quantity.unit_in(header)
    if stated and stated != wanted:
        found = quantity.conversion(stated, wanted)
        if _apart(median * found.factor + found.offset, typical) < _apart(median, typical):
            return found
    if (likely := quantity.likely_unit(median)) == wanted or quantity.spread == "wide":
        return None
    found = quantity.conversion(likely, wanted)
    left = _apart(median * found.factor, typical)
    # Children's pounds look like adults' kilograms, so a header, range or summary has the last word.
    nothing_else_known = not (stated or variable.range or variable.summary)
    plainly = _apart(found.factor, 1) >= 7 and left < 3
    return (
        found
        if found.offset or plainly or (quantity.spread == "narrow" and nothing_else_known and left < 1.35)
        else None
    )


def _apart(one: float, other: float) -> float:
    return max(one / other, other / one) if one * other > 0 else np.inf


def _against_summary(variable: Variable, values: Floats, tried: list[Conversion]) -> Conversion | None:
    """Case mix can move a centre twofold. It does not move both centre and spread by the same large factor."""
    if (summary := variable.summary) is None:
        return None
    pairs = [(float(np.quantile(values, p)), q) for p, q in summary.quantiles.items() if 0.25 <= p <= 0.95 and q > 0]
    if summary.mean and summary.sd and len(pairs) < 2:
        pairs = [(float(values.std()), summary.sd)]
        pairs += [(float(values.mean()), summary.mean)] if summary.mean > summary.sd / 4 else []
    if not pairs or min(_apart(*pair) for pair in pairs) < FAR_APART:
        return None

    def misfit(found: Conversion) -> float:
        return float(np.median([_apart(own * found.factor + found.offset, theirs) for own, theirs in pairs]))

    fitting = [found for found in tried if misfit(found) < ALIKE]
    best = min(tried, key=misfit)
    return fitting[0] if fitting else best if misfit(best) < 3.2 else None


def _against_range(variable: Variable, values: Floats, tried: list[Conversion]) -> Conversion | None:
    low, high = variable.limits

    def inside(moved: Floats) -> float:
        return float(np.mean((moved >= low) & (moved <= high)))

    now = inside(values)
    if now > 0.8 or (now > 0.4 and np.quantile(values, 0.98) < 3 * high):
        return None
    shares = [inside(values * found.factor + found.offset) for found in tried]
    enough = max(0.8 if now <= 0.4 else 0.97, max(shares) - 0.05)
    return next((found for found, share in zip(tried, shares, strict=True) if share >= enough), None)


def _against_typical(variable: Variable, values: Floats, tried: list[Conversion]) -> Conversion | None:
    """The model's typical value is far from this cohort's, and beyond that of nearly every patient."""
    typical, (low, median, high) = variable.typical, np.quantile(values, [0.005, 0.5, 0.995])
    if variable.summary or variable.range or not isinstance(typical, float):
        return None
    # Trees can split far out in a long upper tail.
    within = low <= typical <= high * max(2, high / max(median, 1e-12) / 2)
    if len(values) < 50 or min(typical, median) <= 0 or within or _apart(median, typical) < UNLIKE:
        return None
    return next((c for c in tried if _apart(median * c.factor + c.offset, typical) < 3.2), None)


def mixed_units(quantity: Quantity, values: Floats) -> tuple[str, str, int] | None:
    """Two units that each hold a cluster of the values with little between them, and the size of the smaller."""
    logs = np.log(values[values > 0])
    for low, small in quantity.units.items():
        for high, large in quantity.units.items():
            if large / small >= 8:
                steps = (logs - np.log(quantity.typical * small)) / np.log(large / small)
                first, between, second = (int((np.abs(steps - centre) < 0.2).sum()) for centre in (0, 0.5, 1))
                if min(first, second) >= max(3 * between, 5, len(logs) / 100):
                    return low, high, min(int((steps < 0.5).sum()), int((steps >= 0.5).sum()))
    return None
