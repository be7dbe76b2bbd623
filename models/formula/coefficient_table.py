"""Reads a table of coefficients as a paper, R or lifelines prints it, and proposes a formula's term for each row."""

import csv
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ...data.columns import level_key
from ...data.errors import InputError
from .building import term

LONGEST_TABLE = 200_000
INTERCEPT = "1"

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_DECIMAL = r"[-+]?(?:\d*[.,]\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)"
_REFERENCE = re.compile(r"(?:[01](?:[.,]0*)?\s*)?[(\[]?\bref(?:erence|erent)?\b.*", re.I)
_COEFFICIENT = re.compile(
    r"(?:(?:regression|log|β|beta)[ -]?)?(?:coef\w*|estimate|beta|β|b|log ?\(?[ho]r\)?)(?!\w)", re.I
)
_RATIO = re.compile(r"(?:\w+ )?(?:[as]?[ho]r|(?:hazard|odds) ratio|exp\((?:coef|b|β)\))(?!\w)", re.I)
_SIGNS = str.maketrans({"−": "-", "–": "-", "‐": "-", "·": ".", "\xa0": " ", "\u2009": " "})
# After the coefficients, R and lifelines print tests, or further columns for the same rows.
_END = re.compile(
    r"\s*(---\s*$|Signif|Concordance|Likelihood ratio|Null deviance|Degrees of Freedom|\(Dispersion)"
    r"|\s+(exp\(coef\)|se\(coef\)|coef (lower|upper)|cmp to|z\s+p\b|p\s+-log2|(z( value)?\s+)?Pr\()"
)

Known = Mapping[str, Sequence[str]]
"""A cohort's columns, each with its levels if it has few."""


@dataclass(frozen=True)
class Row:
    """`printed` is the row's label. `term` is a formula, or `INTERCEPT`; a reference level has the coefficient 0."""

    printed: str
    term: str
    coefficient: float


def read_table(text: str, known: Known | None = None, *, ratios: bool | None = None) -> list[Row]:
    """`ratios` says whether the numbers are hazard or odds ratios, where no header does."""
    if len(text) > LONGEST_TABLE:
        raise InputError(f"The table is longer than {LONGEST_TABLE:,} characters. Paste only the coefficients.")
    lines = [line[:1000].rstrip() for line in text.translate(_SIGNS).splitlines()]
    lines = [line for line in lines if line.strip()]
    separator = _separator(lines)
    start, column, in_ratios = _header(lines, separator, ratios)
    rows: list[Row] = []
    heading, indented = None, False
    for label, value, indent in _entries(lines[start:], separator, column):
        if not value:
            heading, indented = label, False
            continue
        if heading and ((indented and not indent) or _stands_alone(label, known or {})):
            heading = None
        indented = indented or indent
        written = term(_input_name(heading, known or {}), label) if heading else _term(label, known or {})
        rows.append(Row(f"{heading}: {label}" if heading else label, written, _coefficient(label, value, in_ratios)))
    if not rows:
        raise InputError("No coefficient was found. Paste one row for each term: its name, and then its number.")
    return rows


def _separator(lines: list[str]) -> str | None:
    for mark, pattern in (("\t", r"\t"), ("|", r"\s\|\s"), (";", ";"), (",", r"[^\d\s],\S|,[-+]?\d*\.\d")):
        if 2 * sum(bool(re.search(pattern, line)) for line in lines) > len(lines):
            return mark
    return None


def _cells(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return re.split(r"\s{2,}", line.strip())
    line = line.strip().strip("|") if separator == "|" else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [""])] or [""]


def _header(lines: list[str], separator: str | None, ratios: bool | None) -> tuple[int, int, bool]:
    """Where the rows start, which cell holds the number, and whether it is a ratio."""
    for place, line in enumerate(lines):
        cells = _cells(line, separator)
        if re.search(rf"(?<![\w.]){_DECIMAL}", line.replace(".95", "")) or line.endswith(":") or "=" in line:
            continue
        for pattern in (_COEFFICIENT, _RATIO):
            found = [at for at, cell in enumerate(cells) if pattern.match(cell) and not re.search("lower|upper", cell)]
            if separator is None and len(cells) == 1 and not re.search("lower|upper", line):
                # With single spaces, as copied from a PDF, only the first column of numbers can be told.
                found = [1 for _ in re.finditer(rf"(?<!\S)(?:{pattern.pattern})", line, re.I)]
            if len(found) > 1:
                raise InputError("The table has several columns of estimates. Paste only those of the one model.")
            if found:
                return place + 1, max(found[0], 1), pattern is _RATIO
    if ratios is None:
        raise InputError(
            "No header says whether these are coefficients or ratios. Add a first line such as 'Term  Coefficient' or "
            "'Term  Hazard ratio'."
        )
    return 0, 1, ratios


def _entries(lines: list[str], separator: str | None, column: int) -> Iterator[tuple[str, str, bool]]:
    """Each row's label, its number as printed (none for a heading), and whether it is indented."""
    for line in lines:
        if _END.match(line):
            return
        if not re.search(r"\w", line) or line.strip() == "covariate":
            continue
        cells = _cells(line, separator)
        if separator is None and column == 1:
            cells = _label_and_number(line.strip(), cells)
        if cells[0]:
            yield cells[0], cells[column] if column < len(cells) else "", line.startswith(" ") and separator != "|"


def _label_and_number(line: str, cells: list[str]) -> list[str]:
    """Single spaces part the columns where a name is long, and may also lie within a label."""
    for found in re.finditer(rf"\s(?={_DECIMAL}(?![\w.,-])|NA\b|[Rr]ef)", cells[0]):
        before = line[: found.start()]
        if before.count("(") == before.count(")") and not re.search(r"(\bper|\bto|[<>≤≥=])$", before):
            return [before, line[found.end() :]]
    return cells


def _coefficient(label: str, printed: str, is_ratio: bool) -> float:
    if _REFERENCE.fullmatch(printed) or printed in ("-", "—"):
        return 0.0
    if not (found := re.match(_NUMBER, re.sub(r"^-\s+", "-", printed))):
        raise InputError(f"The row '{label[:60]}' has no number. Correct it, or remove the row.")
    value = float(found[0].replace(",", "."))
    if not math.isfinite(value) or (is_ratio and value <= 0):
        raise InputError(f"The row '{label[:60]}' has an impossible number. Check the header and the row.")
    return math.log(value) if is_ratio else value


def _stands_alone(label: str, known: Known) -> bool:
    """Whether a row under a heading is a term of its own rather than one more level."""
    return bool(re.search(r"\bper\b|^\(?(intercept|constant)", label, re.I)) or _input_name(label, known) in known


def _input_name(label: str, known: Known) -> str:
    if label.strip("`") in known or label.isidentifier() and not known:
        return label.strip("`")
    word = re.sub(r"\W+", "_", re.sub(r"\(.*?\)|,.*", "", label)).strip("_") or label
    same = (name for name in known if re.sub(r"\W+", "_", name).casefold() == word.casefold())
    return next(same, label if label.isidentifier() else word.lower())


def _term(label: str, known: Known) -> str:
    if re.fullmatch(r"\(?(intercept|constant|const|_cons)\)?", label, re.I):
        return INTERCEPT
    if len(factors := re.split(r"(?<! ):(?! )(?![^\[]*\])| [*×x] ", label)) > 1 and all(factors):
        return " * ".join(_term(factor, known) for factor in factors)
    if found := re.fullmatch(r"(?:np\.)?(log|ln|log2|log10|sqrt)(?:\((.+)\)| (.+))", label, re.I):
        name, plus, shift = (found[2] or found[3]).partition("+")
        return f"{found[1].lower()}({_term(name.strip(), known)}{plus and ' + '}{shift.strip()})"
    if found := re.fullmatch(r"(?:I\()?([\w.]+?) ?(?:(?:\^|\*\*) ?(\d)|²)\)?", label):
        return f"{_term(found[1], known)} ** {found[2] or 2}"
    if found := re.fullmatch(r"I\(([\w.]+) ?/ ?([\d.]+)\)", label) or re.match(rf"(.+?)[ ,(]+per ({_NUMBER})", label):
        return f"{_term(found[1], known)} / {found[2].replace(',', '.')}"
    for pattern in (
        r"(?:C\()?(.+?)\)?\[(?:T\.)?([^\]]+)\]",
        r"(?:as\.)?factor\((.+?)\)(.+)",
        r"([^<>=]+?) ?(?:=|: ) ?(.+)",
        r"(.+?)[ ,(]+(\w+) (?:vs\.?|versus) .+",
    ):
        if found := re.fullmatch(pattern, label):
            return term(_input_name(found[1], known), found[2])
    for name, levels in known.items() if label not in known else ():
        for level in levels if label.startswith(name) else ():
            if level_key(level) == level_key(label.removeprefix(name)):
                return term(name, level)
    return term(_input_name(re.sub(r"[ ,(]+per .*", "", label), known))
