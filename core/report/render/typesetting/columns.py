"""How large a printed table's type is, and how wide its columns are."""

from ...document import Table
from ..drawing.layout import FONT_SIZE, PAGE_WIDTH, widest

# In points.
_PADDING, _NARROWEST_NAMES = 7.0, 55.0
# The sizes of a cell's second line and of bold type, over that of plain type.
_SMALL, _BOLD = 0.86, 1.15


def type_size(table: Table) -> float:
    return 6.9 if len(table.columns) > 6 else 7.4


def column_widths(table: Table) -> list[float]:
    """Relative. The table's own, adjusted so that no number wraps and long names get the room that numbers spare."""
    given = table.widths or [1.4, *[1.0] * (len(table.columns) - 1)]
    if table.prose or len(given) < 2:
        return given
    names, *numbers = (_needed(table, column) for column in range(len(given)))
    free = PAGE_WIDTH - sum(numbers)
    if free < _NARROWEST_NAMES:
        return given
    first = min(max(min(names, 0.65 * PAGE_WIDTH), PAGE_WIDTH * given[0] / sum(given)), free)
    spare = (free - first) / sum(given[1:])
    return [first, *(need + spare * share for need, share in zip(numbers, given[1:], strict=True))]


def _needed(table: Table, column: int) -> float:
    """The width at which no cell wraps, and the heading only between words."""
    cells = [row[column].partition("\n") for row in table.rows if len(row) > 1]
    lines = (
        widest(first for first, _, _ in cells),
        _SMALL * widest(rest for _, _, rest in cells),
        _BOLD * widest(word[:16] for word in table.columns[column].split()),
    )
    return max(lines) * type_size(table) / FONT_SIZE + _PADDING
