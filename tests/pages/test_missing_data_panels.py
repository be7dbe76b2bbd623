from streamlit.testing.v1 import AppTest

from cohortlens.core.store.cohorts import save_cohort
from cohortlens.core.study.missing import MissingDataSettings
from cohortlens.data.reading import cohort_from_frame


def panels(cohort_path, model_path):
    from pathlib import Path

    from cohortlens.core.sources.models import open_choice
    from cohortlens.core.study.models import ModelChoice
    from cohortlens.data.reading import read_cohort
    from cohortlens.pages.panels import case_mix, missing
    from cohortlens.pages.widgets import draft

    draft.attach()
    for module in (missing, case_mix):
        module.PANEL.draw(read_cohort(Path(cohort_path)), [open_choice(ModelChoice(kind="model", source=model_path))])


def settings_of(app):
    assert not app.exception
    given = {key: value for key, value in app.session_state["draft"].items() if key[0] != "_" and value is not None}
    return MissingDataSettings(**given)


def labelled(widgets, words):
    return next(widget for widget in widgets if words in widget.label)


def test_the_panels_fill_in_the_study(cohort_file, formula_file, simulate):
    earlier = save_cohort(cohort_from_frame(simulate(seed=1), "earlier"))
    app = AppTest.from_function(panels, args=(str(cohort_file), str(formula_file)), default_timeout=60).run()
    assert settings_of(app) == MissingDataSettings()

    labelled(app.selectbox, "Impute by").set_value("cart")
    labelled(app.multiselect, "Compare characteristics").set_value(["sex"])
    labelled(app.radio, "developed on").set_value("A published table").run()
    labelled(app.multiselect, "in the table").set_value(["age", "sex"]).run()
    for words, value in {"Number of patients": 900, "mean": 61.5, "SD": 9.0, "M ": 40.0}.items():
        labelled(app.number_input, words).set_value(value)
    chosen = settings_of(app.run())
    assert (chosen.imputation_learner, chosen.compare_by) == ("cart", ("sex",))
    published = chosen.development_summaries
    assert (published.patients, published.columns["age"].sd, published.columns["sex"].shares) == (900, 9, {"M": 0.4})

    labelled(app.radio, "developed on").set_value("Their data").run()
    chosen = settings_of(labelled(app.selectbox, "used before").set_value(earlier).run())
    assert (chosen.development_cohort, chosen.development_summaries) == (earlier, None)
