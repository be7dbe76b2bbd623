"""Proposes a formula's term for the label of a row in a printed table of coefficients."""

import re
from collections.abc import Mapping, Sequence

from ...data.columns import level_key
from ...data.errors import InputError
from ...data.variables import Variable
from .building import term
from .expression import Expression

INTERCEPT = "1"

Known = Mapping[str, Sequence[str]]
"""A cohort's columns, each with its levels if it has few."""

_AMOUNT = r"\d+(?:[.,]\d+)*"
_NAME = re.compile(r"(?<![\w.])[^\W\d][\w.]*+(?!\s*\()")
_INTERCEPT = re.compile(r"\(?(intercept|constant|const|_cons)\)?", re.I)
_INTERACTION = re.compile(r"(?<! ):(?! )(?![^\[]*\])| [*×x] (?!10[⁰-⁹^²³])")
# R's rms marks a spline's further columns with primes: age' and age''.
_SPLINE = re.compile(r"spline|\bknots?\b|\b(?:rcs|ns|bs|cr|lsp|poly)\(|\w['′’″]+(?:$|:| \*)", re.I)
_PER = re.compile(rf"(.+?)[ ,(]+(?:per\b(.*)|({_AMOUNT}[ -].*\b(?:increase|increment|decrease).*))", re.I)
_LOGARITHM = re.compile(r"(?:np\.)?(log|ln|log2|log10|sqrt)(?:\((.+)\)| (.+))", re.I)
_THRESHOLD = re.compile(rf"([^<>=]+?)[ ,(]*([<>]=?) ?({_AMOUNT})(?:[ %)].*)?")
# An input and one of its levels.
_LEVELS = (
    r"(?:C\()?(.+?)\)?\[(?:T\.)?([^\]]+)\]",
    r"(?:as\.)?factor\((.+?)\)(.+)",
    r"([^<>=]+?) ?(?:=|: ) ?(.+)",
    r"([^<>]+?)[ ,(]+(\w+) (?:vs\.?|versus) .+",
)


def proposed_term(label: str, known: Known) -> str:
    """A label that is already a formula, such as `(age / 10)^2`, stays one."""
    if _INTERCEPT.fullmatch(label):
        return INTERCEPT
    if label.strip("`") in known:
        return term(label.strip("`"))
    if len(factors := _INTERACTION.split(label)) > 1 and all(factors):
        return " * ".join(proposed_term(factor, known) for factor in factors)
    if written := _known_level(label, known) or _formula(label, known):
        return written
    _refuse_spline(label)
    for pattern in _LEVELS:
        if found := re.fullmatch(pattern, label):
            return term(_input_name(found[1], known), found[2])
    if found := _PER.fullmatch(label):
        return _per(proposed_term(found[1], known), found[2] or found[3] or "", label)
    if found := _LOGARITHM.fullmatch(label):
        name, plus, shift = (found[2] or found[3]).partition("+")
        return f"{found[1].lower()}({proposed_term(name.strip(), known)}{plus and ' + '}{shift.strip()})"
    if found := _THRESHOLD.fullmatch(label.replace("≥", ">=").replace("≤", "<=")):
        return f"({proposed_term(found[1], known)} {found[2]} {_amount(found[3])})"
    return term(_input_name(label, known))


def level_term(heading: str, label: str, known: Known) -> str:
    """For a row under a heading, which names the category."""
    _refuse_spline(f"{heading}: {label}")
    return term(_input_name(heading, known), label)


def has_level(heading: str, label: str, known: Known) -> bool:
    return level_key(label) in map(level_key, known.get(_input_name(heading, known), ()))


def stands_alone(label: str, known: Known) -> bool:
    """Whether a row under a heading is a term of its own rather than one more level."""
    return bool(_INTERCEPT.fullmatch(label) or _PER.fullmatch(label)) or _input_name(label, known) in known


def _refuse_spline(label: str) -> None:
    if _SPLINE.search(label):
        raise InputError(
            f"The row '{label[:60]}' is a spline or polynomial term, which its label does not define. If it is a "
            "restricted cubic spline, label its rows age, rcs(age, [40, 60, 80], 1) and so on, with the source's "
            "knots. Otherwise label each row with its formula, such as hinge(age, 65) or age^2."
        )


def _input_name(label: str, known: Known) -> str:
    if label.strip("`") in known or (label.isidentifier() and not known):
        return label.strip("`")
    word = re.sub(r"\W+", "_", re.sub(r"\(.*?\)|,.*", "", label)).strip("_") or label
    same = (name for name in known if re.sub(r"\W+", "_", name).casefold() == word.casefold())
    return next(same, label if label.isidentifier() else word.lower())


def _known_level(label: str, known: Known) -> str | None:
    """R joins a column's name to its level, as in 'sexM'."""
    for name, levels in known.items():
        for level in levels if label.startswith(name) else ():
            if level_key(level) == level_key(label.removeprefix(name)):
                return term(name, level)
    return None


def _formula(label: str, known: Known) -> str | None:
    """PaO2/FiO2 and IL-6 are names, and a formula has no decimal commas."""
    text = re.sub(r"\bI(?=\()|\bnp\.|(?<=\))TRUE$", "", label).replace("²", "^2").replace("³", "^3")
    names = {word: _input_name(word, known) for word in _NAME.findall(text)}
    has_arithmetic = re.search(r"(?<![\w.])\d|\*", text)
    if not (names and has_arithmetic) or re.search(r"\w-\d|\d,\d", re.sub(r"\[.*?\]", "", text)):
        return None
    text = re.sub(r" ?(\^|\*\*) ?", " ** ", _NAME.sub(lambda found: term(names[found[0]]), text))
    try:
        Expression(text, dict.fromkeys(names.values(), Variable()))
    except InputError:
        return None
    is_factor = not re.search(r"[-+<>=≤≥]", re.sub(r"\(.*\)", "", text)) and text.count("(") < 2
    return text if is_factor else f"({text})"


def _per(written: str, step: str, label: str) -> str:
    """`step` is what follows 'per', such as '5 mL/min decrease'."""
    if re.search(r"\b(sd|iqr|standard|\w*[qt]\w+ile|log\w*|ln)\b|fold", step, re.I):
        raise InputError(
            f"The row '{label[:60]}' does not say how large its step is. Give the step as a number, as in "
            "'Age, per 8.5', or label the row with its formula, such as log(crp)."
        )
    if "doubling" in step.lower():
        written = f"log2({written})"
    elif found := re.match(rf"\s*({_AMOUNT})(?![\d.,^⁰-⁹²³])", step):
        written = f"{written} / {_amount(found[1])}"
    return (
        f"-{written}" if re.search(r"\b(decreas|decrement|declin|reduc|lower|less|drop|fall)", step, re.I) else written
    )


def _amount(printed: str) -> str:
    """In a step or a threshold, 1,000 is a thousand and 0,5 is a half."""
    return printed.replace(",", "" if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", printed) else ".")
