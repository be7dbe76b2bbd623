"""The report as one HTML file that holds no script and loads nothing."""

import base64
from html import escape

from ..document import Document, Figure
from .html_blocks import STYLE, block_html
from .style import INK, PALETTE

_PAGE = f"""
body {{font: 16px/1.45 system-ui, sans-serif; color: {INK}; max-width: 60rem; margin: 2rem auto; padding: 0 1rem}}
h2, a {{color: {PALETTE[0]}}} h2 {{margin: 1.5rem 0 0}}
section {{display: grid; grid-template-columns: 100%; gap: 1rem}}
figure {{margin: 0; text-align: center}} figure img {{max-width: 100%; zoom: 1.4}} figcaption {{text-align: left}}
nav ul {{columns: 2; list-style: none; padding: 0}}
header img {{float: right; max-height: 3rem}} footer {{margin-top: 3rem}}
"""
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def render_html(document: Document, figures: list[str]) -> bytes:
    """For a document that is numbered. `figures` are SVG."""
    svgs, parts = iter(figures), []
    for place, section in enumerate(document.sections):
        body = [f"<h2>{escape(section.title)}</h2>"] if place else []
        if place and section.tripod:
            body.append(f'<p class="cl-method">TRIPOD+AI {escape(", ".join(section.tripod))}</p>')
        body += [
            _figure(b, next(svgs)) if isinstance(b, Figure) else block_html(b, linked=True) for b in section.blocks
        ]
        parts.append(f'<section id="{escape(section.id)}">{"".join(body)}</section>')
    links = "".join(f'<li><a href="#{escape(s.id)}">{escape(s.title)}</a></li>' for s in document.sections[1:])
    parts.insert(1, f"<nav><h2>Contents</h2><ul>{links}</ul></nav>" if links else "")
    head = document.letterhead
    logo = f'<img alt="Logo" src="data:image/png;base64,{escape(head.logo)}">' if head.logo else ""
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}"><title>{escape(document.title)}</title>'
        f'<style>{_PAGE}{STYLE}</style><header>{logo}<p class="cl-method">{escape(document.masthead())}</p>'
        f"<h1>{escape(document.title)}</h1></header><main>{''.join(parts)}</main>"
        f'<footer class="cl-method">{escape(document.footer())}</footer></html>'
    ).encode()


def _figure(figure: Figure, svg: str) -> str:
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    caption = f'<figcaption class="cl-method">{escape(figure.caption)}</figcaption>'
    return f'<figure><img alt="{escape(figure.alternative_text())}" src="{source}">{caption}</figure>'
