from cohortlens.core.study.study import make_study
from cohortlens.data.reading import read_cohort
from cohortlens.pages.panels import assumptions, design

TIMED = {"event": "death", "time": "years", "time_unit": "years", "horizons": ["5"]}


def test_the_panels_keep_a_loaded_study_and_add_to_it(screen, cohort_file):
    loaded = TIMED | {"cohort": str(cohort_file), "models": [{"kind": "risk", "source": "risk"}]}
    loaded |= {"eligibility": ["age > 50"], "control_fraction": 0.07, "predictors": ["age"], "rerun_only": ["age > 70"]}
    cohort = read_cohort(cohort_file)
    app = screen(lambda: [module.PANEL.draw(cohort, []) for module in (design, assumptions)], **loaded)

    def study():
        return make_study({k: v for k, v in app.draft.items() if k[0] != "_" and v is not None})

    assert study() == make_study(loaded | {"assumptions": True})
    app.number_input[1].set_value(25.0)
    app.multiselect[1].set_value(["age > 50"])
    app.multiselect[3].set_value(["sex"]).run()
    assert (study().control_fraction, study().rerun_without, study().censoring_covariates) == (
        0.25,
        ("age > 50",),
        ("sex",),
    )
