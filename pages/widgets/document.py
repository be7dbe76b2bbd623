"""Draws a report's sections on screen."""

import streamlit as st

from ...core.report.chapters import chapters
from ...core.report.document import Block, Figure, Paragraph, Section
from ...core.report.render.html_blocks import block_html
from ...core.report.render.screen_charts import PLOTLY_CONFIG, plotly_figures
from . import draft
from .text import literal


def show_blocks(blocks: list[Block], key: str) -> None:
    """Notes on method go behind an expander at the end."""
    methods = [block for block in blocks if isinstance(block, Paragraph) and block.style == "method"]
    for place, block in enumerate(blocks):
        if isinstance(block, Figure):
            share, panels = block.width_share(), plotly_figures(block)
            columns = st.columns(len(panels)) if share == 1 else st.columns([share, 1 - share])[:1]
            for panel, (column, chart) in enumerate(zip(columns, panels, strict=True)):
                column.plotly_chart(chart, config=PLOTLY_CONFIG, theme=None, key=f"{key}:{place}:{panel}")
            if block.caption:
                st.caption(literal(block.caption))
        elif block not in methods:
            st.html(block_html(block))
    if methods:
        st.expander("How this was done").html("".join(map(block_html, methods)))


def choose_view(label: str, key: str, views: list[str], *, minor: bool = False) -> str:
    """A row of views, of which one is always chosen. The choice outlives a reload."""
    if len(views) == 1:
        return views[0]
    with st.container(key=f"views-{'minor' if minor else 'major'}"):
        make = st.pills if minor else st.segmented_control
        shown = {"format_func": literal, "required": True, "label_visibility": "collapsed"}
        return draft.widget(make, label, f"_view:{key}", views[0], options=views, **shown) or views[0]


def show_sections(sections: list[Section], key: str) -> None:
    """One section at a time, so that only its charts are sent to the browser."""
    found = chapters(sections)
    chapter = choose_view("Chapter", key, list(found))
    by_title = {section.title: section for section in found[chapter]}
    section = by_title[choose_view("Section", f"{key}:{chapter}", list(by_title), minor=True)]
    show_blocks(section.blocks, f"{key}:{section.id}")
    if section.tripod and section is not sections[0]:
        st.caption(f"This section answers TRIPOD+AI items {', '.join(section.tripod)}.")
