"""How a test's result is printed."""

from ....validation.comparison.significance import Significance


def p_text(p_value: float | None) -> str:
    """'0.04', '< 0.001' or 'not testable'."""
    if p_value is None:
        return "not testable"
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def p_clause(p_value: float) -> str:
    return f"p {'' if p_value < 0.001 else '= '}{p_text(p_value)}"


def chi_square_text(test: Significance) -> str:
    """'χ² 21.1 on 2 df, p < 0.001', or why there is no test. A test without degrees of freedom gives its p alone."""
    if test.p_value is None:
        reason = (test.reason or "").rstrip(".")
        return f"not testable ({reason[:1].lower()}{reason[1:]})"
    if test.statistic is None or test.degrees is None:
        return p_clause(test.p_value)
    return f"χ² {test.statistic:,.1f} on {test.degrees} df, {p_clause(test.p_value)}"
