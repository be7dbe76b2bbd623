import cohortlens
from cohortlens.core.sources.models import open_model
from cohortlens.data.reading import cohort_from_frame


def test_a_model_judged_on_its_development_cohort_is_not_called_validated(simulate, formula_file):
    cohort = simulate(200)
    model = open_model(str(formula_file)).described(development={"cohort_digest": cohort_from_frame(cohort).digest})
    settings = {"event": "death", "time": "years", "time_unit": "years", "horizons": [5], "bootstrap": 0}
    for patients, said in ((cohort, True), (simulate(200, seed=9), False)):
        caveats = cohortlens.validate(patients, models=[model], **settings).results.caveats
        assert any("developed on this cohort" in caveat for caveat in caveats) == said
