"""Where the risk tiers begin: as given, or as learned on the development cohort."""

from ...data.errors import InputError
from ...validation.comparison.cutoffs import Cutoffs, chi_square_cutoffs, maximally_selected
from ..run import Run, once_per_run
from .development import development_run


def tier_cutoffs(run: Run) -> tuple[float, ...]:
    """In rising order, on the scale that is analysed."""
    if learned := learned_cutoffs(run):
        return learned.values
    cutoffs = tuple(sorted(map(run.study.turned, run.study.tier_cutoffs)))
    if run.predictions(run.horizons[0])[0].is_risk and (wrong := [cut for cut in cutoffs if not 0 < cut < 1]):
        raise InputError(f"--tier-cutoff {wrong[0]:g} is not a risk between 0 and 1. Write 10% as 0.1.")
    return cutoffs


@once_per_run
def learned_cutoffs(run: Run) -> Cutoffs | None:
    if run.study.tier_search is None or (earlier := development_run(run)) is None:
        return None
    if isinstance(earlier, str):
        raise InputError(f"--learn-tiers needs outcomes and predictions in the development cohort. {earlier}")
    search = maximally_selected if run.study.tier_search == "logrank" else chi_square_cutoffs
    found = search(earlier.outcome, earlier.predictions(run.horizons[0])[0].values, run.horizons[0])
    if found is None:
        raise InputError(
            "--learn-tiers: the development cohort has too few events or different predictions to be split. Give the "
            "cut-offs with --tier-cutoff."
        )
    return found
