"""Draws a report's sections on screen."""

import streamlit as st

from ...core.report.document import Block, Figure, Paragraph, Section
from ...core.report.render.html_blocks import block_html
from ...core.report.render.screen_charts import PLOTLY_CONFIG, plotly_figure
from .text import literal


def show_blocks(blocks: list[Block], key: str) -> None:
    """Notes on method go behind an expander at the end."""
    methods = [block for block in blocks if isinstance(block, Paragraph) and block.style == "method"]
    for place, block in enumerate(blocks):
        if isinstance(block, Figure):
            for panel, (column, chart) in enumerate(zip(st.columns(len(block.charts)), block.charts, strict=True)):
                column.plotly_chart(
                    plotly_figure(chart), config=PLOTLY_CONFIG, theme=None, key=f"{key}:{place}:{panel}"
                )
            if block.caption:
                st.caption(literal(block.caption))
        elif block not in methods:
            st.html(block_html(block))
    if methods:
        st.expander("How this was done").html("".join(map(block_html, methods)))


def show_sections(sections: list[Section], key: str) -> None:
    """One section at a time, so that only its charts are sent to the browser."""
    by_title = {section.title: section for section in sections}
    first = sections[0].title
    title = st.pills(
        "Section", list(by_title), default=first, format_func=literal, key=key, label_visibility="collapsed"
    )
    section = by_title[title or first]
    if section.tripod and section is not sections[0]:
        st.caption(f"TRIPOD+AI items {', '.join(section.tripod)}")
    show_blocks(section.blocks, f"{key}:{section.id}")
