"""Text, tables and flow diagrams as HTML in which every user's word is escaped."""

from html import escape
from itertools import zip_longest

from ..document import Bullets, Facts, FlowDiagram, Paragraph, Table
from .style import GREY, PALETTE, RULE, SMALL_PRINT

STYLE = f"""
.cl-answer {{font-size: 1.1rem; background: #eef5fa; border-left: 4px solid {PALETTE[0]};
  padding: .7rem 1rem; margin: 0}}
.cl-heading, .cl-table caption {{font-weight: 600; margin: .4rem 0 0; text-align: left;
  caption-side: top; color: inherit}}
.cl-method, .cl-table small, .cl-facts dt {{font-size: .82rem; color: {SMALL_PRINT}}}
.cl-body, .cl-method {{margin: 0}}
.cl-scroll {{overflow-x: auto}}
.cl-table {{border-collapse: collapse; width: 100%; font-size: .92rem; font-variant-numeric: tabular-nums}}
.cl-table th, .cl-table td {{padding: .35rem .6rem; border-bottom: 1px solid {RULE}; text-align: center}}
.cl-table thead th {{border-bottom: 2px solid {GREY}}}
.cl-table .cl-words {{text-align: left}}
.cl-table .cl-band {{background: #f3f6f9; font-weight: 600; text-align: left}}
.cl-facts {{display: flex; flex-wrap: wrap; gap: .5rem 1.5rem; margin: 0; padding: 0 !important}}
.cl-facts div {{flex: 1 1 9rem; overflow-wrap: anywhere}}
.cl-facts dt {{font-weight: 400}} .cl-facts dd {{margin: 0; font-weight: 600}}
.cl-large div {{display: flex; flex-direction: column-reverse; justify-content: flex-end}}
.cl-large dd {{font-size: 1.9rem; color: {PALETTE[0]}}}
.cl-flow {{display: grid; grid-template-columns: 1fr 1fr 1fr; gap: .3rem; text-align: center}}
.cl-box {{border: 1px solid {GREY}; border-radius: 4px; padding: .4rem .8rem; white-space: pre-line; flex: 1}}
.cl-stage {{grid-column: 2; align-self: center}} .cl-aside {{text-align: left; border-style: dashed}}
.cl-endings {{grid-column: 1 / 4; display: flex; gap: .6rem}}
"""


def block_html(block: Paragraph | Bullets | Table | Facts | FlowDiagram, *, linked: bool = False) -> str:
    """`linked` is for a page that holds every section, so that a table can point to them."""
    match block:
        case Paragraph():
            return f'<p class="cl-{block.style}">{escape(block.text)}</p>'
        case Bullets():
            return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in block.items)}</ul>"
        case Facts():
            items = "".join(
                f"<div><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>" for label, value in block.items
            )
            return f'<dl class="cl-facts{" cl-large" if block.large else ""}">{items}</dl>'
        case Table():
            return _table(block, linked=linked)
        case FlowDiagram():
            return _flow(block)


def _table(table: Table, *, linked: bool) -> str:
    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption else ""
    rows = zip_longest(table.rows, table.verdicts, table.links if linked else [])
    body = "".join(_row(table, cells, "td", verdict, targets) for cells, verdict, targets in rows)
    note = f'<p class="cl-method">{escape(table.note)}</p>' if table.note else ""
    inside = f"{caption}<thead>{_row(table, table.columns, 'th')}</thead><tbody>{body}</tbody>"
    return f'<div class="cl-scroll"><table class="cl-table">{inside}</table></div>{note}'


def _row(table: Table, cells: list[str], tag: str, verdict: str | None = None, targets: list[str] | None = None) -> str:
    if len(cells) == 1 < len(table.columns):
        return f'<tr><td class="cl-band" colspan="{len(table.columns)}">{escape(cells[0])}</td></tr>'
    drawn = []
    for place, cell in enumerate(cells):
        first, _, rest = escape(cell).partition("\n")
        if verdict and place == 1:
            first = f"<strong>{escape(verdict)}</strong>{first.removeprefix(escape(verdict))}"
        if targets and place == len(cells) - 1:
            first = f'<a href="#{escape(targets[0])}">{first}</a>'
        words = ' class="cl-words"' if place == 0 or place in table.prose else ""
        drawn.append(f"<{tag}{words}>{first}{f'<br><small>{rest}</small>' if rest else ''}</{tag}>")
    return f"<tr>{''.join(drawn)}</tr>"


def _flow(flow: FlowDiagram) -> str:
    parts = []
    for place, (stage, excluded) in enumerate(flow.stages):
        parts.append(f'<div class="cl-box cl-stage">{escape(stage)}</div>')
        if flow.endings or place < len(flow.stages) - 1:
            parts.append('<div class="cl-stage">↓</div>')
        if excluded:
            parts.append(f'<div class="cl-box cl-aside">{"<br>".join(map(escape, ["Excluded", *excluded]))}</div>')
    endings = "".join(f'<div class="cl-box">{escape(ending)}</div>' for ending in flow.endings)
    return f'<div class="cl-flow">{"".join(parts)}<div class="cl-endings">{endings}</div></div>'
