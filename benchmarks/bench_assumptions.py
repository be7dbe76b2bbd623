"""Updating, assumptions, sensitivity analyses and sample size, each on 100,000 patients."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Row, timed

from cohortlens.core.analyses.measures import sample_size, sensitivity
from cohortlens.core.analyses.model import assumptions, updating
from cohortlens.core.examples import EXAMPLES
from cohortlens.core.intake.preparation import prepare
from cohortlens.core.run import Run
from cohortlens.core.study.study import make_study
from cohortlens.core.workflow import run_study
from cohortlens.data.examples import gbsg
from cohortlens.data.reading import cohort_from_frame

PATIENTS = 100_000
ASKED = {"update": "auto", "assumptions": True, "sample_size": True, "censoring_covariates": ["age"], "subgroups": []}


def rows() -> Iterator[Row]:
    study = make_study(EXAMPLES["gbsg"].settings | ASKED)
    # The small run compiles the kernels, and gives the analyses somewhere to put their curves.
    results = run_study(study.model_copy(update={"bootstrap": 20})).results
    frame = gbsg().sample(PATIENTS, replace=True, random_state=0).assign(id=np.arange(PATIENTS))
    frame["years"] *= np.random.default_rng(0).uniform(0.9, 1.1, PATIENTS)
    run = Run(prepare(study, cohort_from_frame(frame)))
    for module, work in (
        (sample_size, "Sample size by simulation"),
        (assumptions, "Assumptions of four predictors"),
        (updating, "Three updating steps with optimism, 1,000 resamples"),
        (sensitivity, "Censoring weights from covariates, 1,000 resamples"),
    ):
        yield Row(f"{work}, {PATIENTS:,} rows", timed(partial(module.ANALYSIS.run, run, results))[1])
