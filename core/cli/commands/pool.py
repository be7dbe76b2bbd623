"""`cohortlens pool`."""

from pathlib import Path
from typing import Annotated

import typer

from ....data.errors import InputError
from ..output import OutFolder, require_writable
from ..settings import option


def pool(
    files: Annotated[list[Path], typer.Argument(metavar="RESULTS...", help="Each site's results.json, or its folder.")],
    out: OutFolder,
    names: Annotated[list[str] | None, option("--name", "TEXT", "Each site's name, in the order of the files.")] = None,
    same_model: Annotated[bool, option("--same-model", "", "The files judged one model, though named apart.")] = False,
) -> None:
    """Pool the results of hospitals that cannot share patient rows."""
    from ...comparisons.result_files import pool_files, read_site_path, site_name
    from ...report.pooled_report import pooled_document
    from ...report.render.files import render_files
    from ...report.saving import write_files

    paths = [path / "results.json" if path.is_dir() else path for path in files]
    if names and len(names) != len(paths):
        raise InputError(f"There are {len(paths)} files and {len(names)} of --name. Name every site, or none.")
    sites = [read_site_path(name, path) for name, path in zip(names or map(site_name, paths), paths, strict=True)]
    pooled = pool_files(sites, same_model=same_model)
    if any(path.resolve() == (out / "results.json").resolve() for path in paths) or (out / "study.yaml").exists():
        raise InputError(f"--out '{out}' holds a site's own results, which would be replaced. Choose another folder.")
    require_writable(out)
    document = pooled_document(pooled)
    write_files(out, {**render_files(document), "results.json": pooled.to_json().encode()})
    typer.echo(f"{document.summary}\nReport: {out / 'report.pdf'}")


def register(app: typer.Typer) -> None:
    app.command()(pool)
