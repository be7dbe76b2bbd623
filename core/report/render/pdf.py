"""Typesets a document with Typst. Text reaches the fixed template as JSON, so it is never read as markup."""

import json
import shutil
import tempfile
from pathlib import Path

import matplotlib
import typst

from ..document import Document, Figure
from .print_charts import draw_figure

_TEMPLATE = Path(__file__).with_name("report.typ")


def render_pdf(document: Document) -> bytes:
    content = document.model_dump(exclude={"sections": {"__all__": {"blocks": {"__all__": {"charts"}}}}})
    for section, dumped in zip(document.sections, content["sections"], strict=True):
        for block, fields in zip(section.blocks, dumped["blocks"], strict=True):
            if isinstance(block, Figure):
                fields |= {"svg": draw_figure(block).decode(), "alt": "; ".join(chart.title for chart in block.charts)}
    with tempfile.TemporaryDirectory() as empty:
        # Only these of matplotlib's fonts: its last-resort font would draw placeholders for text that it lacks.
        for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
            shutil.copy(Path(matplotlib.get_data_path(), "fonts", "ttf", name), empty)
        template = shutil.copy(_TEMPLATE, empty)
        pdf = typst.compile(template, root=empty, font_paths=[empty], sys_inputs={"report": json.dumps(content)})
    assert isinstance(pdf, bytes)
    return pdf
