"""Where the work runs. This is no setting of the study, since it changes no number."""

from typing import Annotated

import typer

from ..settings import Settings, option


def options(
    context: typer.Context,
    scheduler: Annotated[
        str | None, option("--scheduler", "ADDRESS", "Run on a Dask cluster. Patient rows travel to its workers.")
    ] = None,
) -> Settings:
    if scheduler:
        from ...jobs.cluster import cluster

        context.with_resource(cluster(scheduler))
    return {}
