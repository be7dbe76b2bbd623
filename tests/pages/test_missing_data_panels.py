from cohortlens.core.store.cohorts import save_cohort
from cohortlens.core.study.missing import MissingDataSettings
from cohortlens.data.reading import cohort_from_frame


def settings_of(page):
    given = {key: value for key, value in page.draft.items() if key in MissingDataSettings.model_fields}
    return MissingDataSettings(**{key: value for key, value in given.items() if value is not None})


def test_the_panels_fill_in_the_study(screen, cohort_file, formula_file, simulate):
    earlier = save_cohort(cohort_from_frame(simulate(seed=1), "earlier"))
    models = [{"kind": "model", "source": str(formula_file)}]
    page = screen("study", cohort=str(cohort_file), event="death", time="years", time_unit="years", models=models)
    assert settings_of(page) == MissingDataSettings()

    page.set("Impute by", "cart").set("Compare characteristics", ["sex"])
    page.set("developed on", "A published table").set("in the table", ["age", "sex"])
    for words, value in {"Number of patients": 900, "age: mean": 61.5, "age: SD": 9.0, "sex: M": 40.0}.items():
        page.set(words, value)
    chosen = settings_of(page)
    assert (chosen.imputation_learner, chosen.compare_by) == ("cart", ("sex",))
    published = chosen.development_summaries
    assert (published.patients, published.columns["age"].sd, published.columns["sex"].shares) == (900, 9, {"M": 0.4})

    chosen = settings_of(page.set("developed on", "Their data").set("used before", earlier))
    assert (chosen.development_cohort, chosen.development_summaries) == (earlier, None)
