"""Reads a table of coefficients as a paper, R, Stata or lifelines prints it."""

import csv
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...data.errors import InputError
from .expression import PLAIN_SIGNS
from .printed_terms import Known, has_level, level_term, proposed_term, stands_alone

LONGEST_TABLE = 200_000

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_DECIMAL = r"[-+]?(?:\d*[.,]\d+(?:[eE][-+]?\d+)?|\d+[eE][-+]?\d+)"
_POWER_OF_TEN = re.compile(r"(?<=\d) ?[×x*] ?10(?:\^\(?(-?\d+)\)?|(-\d+)|(⁻?[⁰¹²³⁴⁵⁶⁷⁸⁹]+))(?=\s|[(;,|*†]|$)")
_SUPERSCRIPTS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
_SIGNS = PLAIN_SIGNS | {ord("·"): "."}
_REFERENCE = re.compile(r"(?:[01](?:[.,]0*)?\s*)?[(\[]?\bref(?:erence|erent)?\b.*|-+|\(base\)", re.I)

# A comma also parts a label from its unit, and the two ends of an interval.
_COMMA = r"[^\d\s],\S|,[-+]?\d*\.\d|^(?:(?!\d\.\d)[^,])*, [-+]?\d*\.\d|^\w+, \w+(?:,|$)"
_SEPARATORS = {"\t": r"\t", "|": r"\s\|\s", ";": ";", ",": _COMMA}
_RATIO_NAME = r"(?:[as]?[ho]r|(?:haz\.|hazards?|odds) ratio)"
_LOG_RATIO = rf"(?:log|ln)[ (-]*{_RATIO_NAME}\)?"
_COEFFICIENT = re.compile(
    rf"(?:(?:regression|log|β|beta)[ -]?)?(?:coef\w*|estimate(?! \(?{_RATIO_NAME}\b)|beta|β|b|{_LOG_RATIO})(?!\w)", re.I
)
_RATIO = re.compile(rf"(?!log|ln)(?:\w+ \(?)?(?:{_RATIO_NAME}|exp\((?:coef|b|β)\))(?!\w)", re.I)
_OTHER_NUMBERS = re.compile(r"\b(n|no|df|mean|median|events?|cases|patients|se)\b|%|\b([ho]r|ratio) ", re.I)
_TERM_HEADING = re.compile(r"(term|variable|covariate|predictor|parameter|feature|characteristic)s?|names?", re.I)
_STATISTIC = re.compile(r"n|df|events|mean|[zp]([ .-]value)?|s\.?e\.?(\(coef\))?|std\.? ?err(or|\.)?", re.I)
_ESTIMATE = re.compile(rf"(?>{_NUMBER})(?![-+^]|[.,]\d| ?[×x] ?10)")
# After the coefficients, R and lifelines print tests, or further columns for the same rows.
_END = re.compile(
    r"\s*(---\s*$|Signif|Concordance|Likelihood ratio|Null deviance|Degrees of Freedom|\(Dispersion)"
    r"|\s+(exp\(coef\)|se\(coef\)|coef (lower|upper)|cmp to|z\s+p\b|p\s+-log2|(z( value)?\s+)?Pr\()"
)
_NO_TERM = re.compile(
    r"((sub|grand )?total|overall|sum|all patients|n|(total )?(no\.?|number) of (patients|events|cases|obs\w*)"
    r"|observations|events|[ab]ic|(pseudo[ -])?r[²2]|log[ -]likelihood|c[ -](index|statistic)|auc"
    r"|total (score|points)|baseline (survival|hazard).*) ?(\(.*\))?:?",
    re.I,
)
_FOOTNOTE = re.compile(r"^[*†‡]|[=;]|\.$|^(abbreviations?|notes?):|confidence interval", re.I)


class _Entry(NamedTuple):
    """A line of the table. `value` is its number as printed, which a heading lacks."""

    label: str
    value: str
    indented: bool


class _Columns(NamedTuple):
    """Which cells of a row hold its label and its number."""

    label: int = 0
    number: int = 1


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
    lines, known = _lines(text), known or {}
    separator = _separator(lines)
    start, columns, in_ratios = _header(lines, separator, ratios)
    rows: list[Row] = []
    for heading, entries in _groups(_entries(lines[start:], separator, columns), known):
        for label, value, indented in entries:
            if _NO_TERM.fullmatch(label) and label not in known and not (heading and indented):
                raise InputError(
                    f"The row '{label[:60]}' looks like a total or a statistic of the fit. Remove it or, if it is a "
                    f"level, name its category too, as in 'Surgery: {label[:60]}'."
                )
            written = level_term(heading, label, known) if heading else proposed_term(label, known)
            printed = f"{heading}: {label}" if heading else label
            rows.append(Row(printed, written, _coefficient(label, value, in_ratios)))
        if heading and not any(_is_level(heading, entry, known) for entry in entries):
            raise _no_estimate(heading)
    if not rows:
        raise InputError("No coefficient was found. Paste one row for each term: its name, and then its number.")
    return rows


def _groups(entries: Iterable[_Entry], known: Known) -> list[tuple[str | None, list[_Entry]]]:
    """Each heading with the rows under it, and the rows between them under no heading."""
    groups: list[tuple[str | None, list[_Entry]]] = [(None, [])]
    for entry in entries:
        heading, under = groups[-1]
        if not entry.value:
            if heading and entry.indented and (not under or under[0].indented):
                raise _no_estimate(entry.label)
            groups.append((entry.label, []))
        elif heading and ((under and under[-1].indented and not entry.indented) or stands_alone(entry.label, known)):
            groups.append((None, [entry]))
        else:
            under.append(entry)
    while groups[1:] and not groups[-1][1] and _FOOTNOTE.search(groups[-1][0] or ""):
        groups.pop()
    return groups


def _is_level(heading: str, entry: _Entry, known: Known) -> bool:
    """Without such a sign under it, a heading cannot be told from a term whose estimate was lost."""
    is_reference = _REFERENCE.fullmatch(entry.value) or re.fullmatch(r"[01]([.,]0*)?", entry.value)
    return entry.indented or bool(is_reference) or has_level(heading, entry.label, known)


def _no_estimate(label: str) -> InputError:
    return InputError(
        f"The row '{label[:60]}' has no estimate. Give its number or the word Reference, or remove it. If it names a "
        "category, indent the levels under it."
    )


def _lines(text: str) -> list[str]:
    """Those that hold something, with signs and powers of ten as a keyboard types them."""
    text = _POWER_OF_TEN.sub(
        lambda found: "e" + "".join(found.groups("")).translate(_SUPERSCRIPTS), text.translate(_SIGNS)
    )
    lines = [line[:1000].rstrip() for line in text.splitlines() if line.strip()]
    return [_from_stata(line) for line in lines] if any("P>|z|" in line for line in lines) else lines


def _from_stata(line: str) -> str:
    """Stata parts labels from numbers by a bar, and sets a level two spaces short of it."""
    label, _, numbers = line.partition("|")
    cells = re.split(r"\s{2,}", numbers.strip()) if numbers else []
    return "\t".join([" " * label.endswith("  ") + label.strip(), *cells])


def _separator(lines: list[str]) -> str | None:
    for mark, pattern in _SEPARATORS.items():
        if 2 * sum(bool(re.search(pattern, line)) for line in lines) > len(lines):
            return mark
    return None


def _cells(line: str, separator: str | None) -> list[str]:
    if separator is None:
        return re.split(r"\s{2,}", line.strip())
    line = line.strip().strip("|") if separator == "|" else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator), [""])] or [""]


def _header(lines: list[str], separator: str | None, ratios: bool | None) -> tuple[int, _Columns, bool]:
    """Where the rows start, which cells to read, and whether the number is a ratio."""
    for place, line in enumerate(lines):
        cells = _cells(line, separator)
        if re.search(rf"(?<![\w.]){_DECIMAL}", line.replace(".95", "")) or line.endswith(":") or "=" in line:
            continue
        for pattern in (_COEFFICIENT, _RATIO):
            found = [at for at, cell in enumerate(cells) if pattern.match(cell) and not re.search("lower|upper", cell)]
            if separator is None and len(cells) == 1 and not re.search("lower|upper", line):
                found = _unaligned_columns(line, pattern)
            if len(found) > 1:
                raise InputError("The table has several columns of estimates. Paste only those of the one model.")
            if found:
                return place + 1, _columns(cells, found[0]), pattern is _RATIO
    if ratios is None:
        raise InputError(
            "No header says whether these are coefficients or ratios. Add a first line such as 'Term  Coefficient' or "
            "'Term  Hazard ratio'."
        )
    return 0, _Columns(), ratios


def _columns(header: list[str], number: int) -> _Columns:
    """The terms come first, unless numbers or row numbers do and a later heading names them. R gives them none."""
    numbers_first = number == 0 or any(pattern.fullmatch(header[0]) for pattern in (_RATIO, _STATISTIC))
    named = [at for at, cell in enumerate(header) if _TERM_HEADING.fullmatch(cell)]
    if named and (numbers_first or not header[0]):
        return _Columns(named[0], number)
    return _Columns(0, number + 1 if numbers_first else number)


def _unaligned_columns(header: str, pattern: re.Pattern[str]) -> list[int]:
    """With single spaces, as copied from a PDF, only the first column of numbers can be told."""
    found = list(re.finditer(rf"(?<!\S)(?:{pattern.pattern})", header, re.I))
    if found and _OTHER_NUMBERS.search(header[: found[0].end()]):
        raise InputError(
            "Other numbers come before the estimates, and single spaces do not show where a column ends. Remove those "
            "columns, or part all columns by tabs or semicolons."
        )
    if found and not found[0].start() and _TERM_HEADING.fullmatch(header.split()[-1]):
        raise InputError(
            "The terms come after their numbers, and single spaces do not show where a column ends. Put the terms "
            "first, or part all columns by tabs or semicolons."
        )
    return [1] * len(found)


def _entries(lines: list[str], separator: str | None, columns: _Columns) -> Iterator[_Entry]:
    for line in lines:
        if _END.match(line):
            return
        if not re.search(r"\w", line) or line.strip() == "covariate":
            continue
        cells = _cells(line, separator)
        if separator is None and columns == _Columns():
            cells = _label_and_number(line.strip(), cells)
        label, value = (cells[at] if at < len(cells) else "" for at in columns)
        if label:
            yield _Entry(label, value, line.startswith(" ") and separator != "|" and not columns.label)
        elif _ESTIMATE.match(value):
            raise InputError(
                f"The row with the estimate '{value[:60]}' has no term. Name every row in the column of terms, and a "
                "level with its category, as in 'Stage: III'."
            )


def _label_and_number(line: str, cells: list[str]) -> list[str]:
    """Single spaces part the columns where a name is long, and may also lie within a label."""
    for found in re.finditer(rf"\s(?={_DECIMAL}(?![\w.,-])|\d+ [(\[]?{_DECIMAL} ?[-,t]|NA\b|[Rr]ef)", cells[0]):
        before = line[: found.start()]
        if before.count("(") == before.count(")") and not re.search(r"(\bper|\bto|[<>≤≥=])$", before):
            return [before, line[found.end() :]]
    return cells


def _coefficient(label: str, printed: str, is_ratio: bool) -> float:
    if _REFERENCE.fullmatch(printed):
        return 0.0
    if not (found := _ESTIMATE.match(re.sub(r"^-\s+", "-", printed))):
        raise InputError(f"The row '{label[:60]}' has no number that can be read. Correct it, or remove the row.")
    value = float(found[0].replace(",", "."))
    if not math.isfinite(value) or (is_ratio and value <= 0):
        raise InputError(f"The row '{label[:60]}' has an impossible number. Check the header and the row.")
    return math.log(value) if is_ratio else value
