from cohortlens.core.store.cohorts import save_cohort
from cohortlens.core.store.drafts import save_draft
from cohortlens.core.store.models import list_models
from cohortlens.data.reading import cohort_from_frame
from cohortlens.models.loading import load_model

RECIPE = "name: own\noutcome: binary\nlearners: [regression, forest]\nselections: {LASSO: [{step: lasso}]}\n"


def test_an_edited_recipe_is_run_from_the_page_and_its_model_downloaded(visitor, app_url, simulate):
    cohort = save_cohort(cohort_from_frame(simulate()[["age", "sex", "risk", "died_5y"]]))
    save_draft("a" * 32, {"cohort": cohort, "event": "died_5y"})
    visitor.page.goto(f"{app_url}/develop?draft={'a' * 32}")
    visitor.choose("Columns that would not be known", "risk")
    visitor.look("develop")
    visitor.page.get_by_text("Edit the recipe").click()
    visitor.page.get_by_role("textbox", name="Its steps").fill(RECIPE)
    visitor.page.keyboard.press("Control+Enter")
    visitor.press("Develop the model")
    visitor.page.get_by_text("The model is registered").wait_for(timeout=240_000)
    visitor.page.get_by_text("Choice of learner").first.click()
    visitor.sees("The test rows played no part")
    visitor.look("developed")
    model = load_model(visitor.download("Model file"))
    assert "age" in model.inputs and "risk" not in model.inputs
    assert [stored.digest for stored in list_models()] == [model.digest]
