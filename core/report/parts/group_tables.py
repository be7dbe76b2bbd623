"""Tables that set groups of patients side by side."""

from collections.abc import Collection, Iterator, Sequence

from ....validation.balance import SEPARATE
from ...analyses.patients.group_tables import GroupTables
from ...balance.tables import Cell, GroupTable, Part, Row, TableKind
from ...balance.tallies import LARGE_BUT_SUPPRESSED, is_imbalanced
from ...results import Results
from ..document import Block, Paragraph, Table
from .significance import p_text
from .wording import NOT_APPLICABLE, at_horizon, listed, number, plain, with_limits

GROUPS_ACROSS = 4


def group_blocks(results: Results, kinds: Collection[TableKind]) -> Iterator[Block]:
    found = results.detail(GroupTables)
    for table in (table for table in (found.tables if found else ()) if table.kind in kinds):
        if not table.rows:
            yield Paragraph(text=f"{_caption(results, table)}: there is too little to compare.")
            continue
        if table.kind in ("development", "column", "incomplete"):
            yield Paragraph(text=_answer(results, table), style="answer")
        for start in range(0, len(table.groups), GROUPS_ACROSS):
            yield _table(results, table, slice(start, start + GROUPS_ACROSS))


def _caption(results: Results, table: GroupTable) -> str:
    return {
        "column": f"Characteristics by {results.label(table.subject)}",
        "development": f"This cohort against the development patients ({table.subject})",
        "excluded": "Excluded against analysed patients",
        "incomplete": "Patients with imputed inputs against those with complete ones",
        "lost": f"Patients lost{at_horizon(results, results.horizons[0]).replace(' at ', ' before ')} against those "
        "still at risk at the time",
    }[table.kind]


def _answer(results: Results, table: GroupTable) -> str:
    who = {
        "development": "This cohort and the development patients",
        "incomplete": "Patients with and without complete inputs",
    }.get(table.kind, f"The groups of {results.label(table.subject)}")
    ranked = sorted(table.rows, key=lambda row: -(row.smd.value or float("inf")))
    if differing := [results.label(row.column) for row in ranked if _differs(row)]:
        return f"{who} differ in: {listed(differing)}."
    if all(row.smd.value is None for row in ranked):
        return f"{who} cannot be compared."
    return f"{who} do not clearly differ in the characteristics compared."


def _differs(row: Row) -> bool:
    """An SMD without limits is taken as it stands, unless the adjusted test puts it down to chance."""
    bare = row.smd.lower is None and (row.smd.value or 0) > 0.1 and (row.adjusted_p_value or 0) < 0.05
    return bare or is_imbalanced(row.smd)


def _table(results: Results, table: GroupTable, part: slice) -> Table:
    last = part.stop >= len(table.groups)
    sized = zip(table.groups[part], table.sizes[part], strict=True)
    heads = [group.replace("_", " ") + (f"\nn = {size}" if size else "") for group, size in sized]
    tested = last and any(row.p_value is not None for row in table.rows)
    ends = ["SMD"] * last + ["p\nadjusted p"] * tested
    rows = [line for row in table.rows for line in _lines(results, row, row.cells[part], len(ends))]
    note = "Shares are of those with a value; a few missing values go unlisted. An SMD (standardised mean "
    note += "difference) above 0.1 usually matters"
    note += "; it is the largest between any two groups." if len(table.groups) > 2 else "."
    if table.kind == "lost":
        note += " Each loss is set against all who were followed beyond it, so that column has no counts."
        if results.study.weight or results.study.control_fraction:
            note += " Both columns carry the sampling weights; if those are unequal, no tests are made."
    if results.study.repeated_rows == "all":
        note += " No tests are made, since patients have several rows."
    return Table(
        caption=_caption(results, table) + (", continued" if part.start else ""),
        columns=["Characteristic", *heads, *ends],
        rows=rows,
        widths=[1.7, *[1.3] * len(heads), *[1.0] * len(ends)],
        note=note if last else "",
    )


def _lines(results: Results, row: Row, cells: Sequence[Cell], ends: int) -> list[list[str]]:
    label, levels = results.label(row.column), [*row.cells[0].levels]
    summaries = ["" if levels else _summary(cell, row.skewed) for cell in cells]
    label += "" if levels else "\nmedian (quartiles)" if row.skewed else "\nmean (SD)"
    lines = [[label, *summaries, *[_smd(row), _p_values(row)][:ends]]]
    parts = {level.replace("_", " "): [cell.levels[level] for cell in cells] for level in levels}
    absent = [cell.missing.count for cell in row.cells if cell.missing and cell.missing.count]
    missing = [("Missing", [cell.missing for cell in cells])] if any(count.exact for count in absent) else []
    return lines + [[f"\u2003{name}", *map(_part, found), *[""] * ends] for name, found in [*parts.items(), *missing]]


def _summary(cell: Cell, skewed: bool) -> str:
    if skewed and cell.quartiles:
        lower, median, upper = map(plain, cell.quartiles)
        return f"{median} ({lower} to {upper})"
    return f"{plain(cell.mean_and_sd[0])} ({plain(cell.mean_and_sd[1])})" if cell.mean_and_sd else NOT_APPLICABLE


def _part(part: Part | None) -> str:
    if part is None:
        return NOT_APPLICABLE
    if part.share is None:
        return str(part.count or "suppressed")
    share = number(part.share, "percent")
    return share if part.count is None else f"{part.count} ({share})" if part.count.high else "0"


def _smd(row: Row) -> str:
    if row.smd.reason == SEPARATE:
        return "no overlap"
    return "above 0.1" if row.smd == LARGE_BUT_SUPPRESSED else with_limits(row.smd, gap="\n")


def _p_values(row: Row) -> str:
    if row.p_value is None or row.adjusted_p_value is None:
        return NOT_APPLICABLE
    return "\n".join(map(p_text, (row.p_value, row.adjusted_p_value)))
