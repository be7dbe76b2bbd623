"""The report on several hospitals' results files."""

from datetime import date

from ...data.durations import Duration
from ..comparisons.result_files import PooledFiles
from .document import Block, Bullets, Document, Paragraph, Section, Table
from .letterhead import read_letterhead
from .parts.site_blocks import SITE_METHODS, pooled_answer, site_blocks


def pooled_document(pooled: PooledFiles) -> Document:
    unit = pooled.time_unit or "days"
    whens = ["" if pool.horizon is None else f" at {Duration(pool.horizon, unit)}" for pool in pooled.pools]
    summary = pooled_answer(pooled.pools[0], whens[0])
    blocks: list[Block] = [Paragraph(text=summary, style="answer")]
    for pool, when in zip(pooled.pools, whens, strict=True):
        blocks += site_blocks(pool, when)
    cautions = [
        "The files cannot show that every site defined its patients and its event in the same way, that a column of "
        "predictions came from the same model, or that no patient is at two sites.",
        *(f"{file.name}: {caveat}" for file in pooled.files for caveat in file.content.caveats),
    ]
    methods: list[Block] = [
        Paragraph(text=f"{SITE_METHODS} Only horizons that every site reported were pooled."),
        Bullets(items=cautions),
        Table(
            columns=["Site", "Model", "SHA-256 of its file"],
            rows=[[file.name, file.content.models[0].name, file.digest] for file in pooled.files],
            widths=[1, 1, 4.4],
            prose=[1, 2],
        ),
    ]
    return Document(
        title=f"Validation of {pooled.model.title or pooled.model.name} at {len(pooled.files)} sites",
        kind="Pooled validation report",
        date=date.today().isoformat(),
        summary=summary,
        sections=[
            Section(id="sites", title="Sites", blocks=blocks),
            Section(id="methods", title="Methods", blocks=methods),
        ],
        letterhead=read_letterhead(),
    )
