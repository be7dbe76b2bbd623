import pytest
from streamlit.testing.v1 import AppTest

from cohortlens.core.development.plan import make_plan
from cohortlens.core.development.workflow import develop, keep
from cohortlens.core.store.cohorts import delete_cohort, save_cohort
from cohortlens.data.reading import cohort_from_frame
from cohortlens.data.stand_ins import pbc_visits, simulated_claims
from cohortlens.pages.modelling import develop as page


def draw(settings):
    from cohortlens.pages.modelling.develop import develop_page
    from cohortlens.pages.widgets import draft

    draft.attach()
    if not draft.get("_started"):
        draft.update(_started=True, **settings)
    develop_page()


@pytest.fixture
def plans(monkeypatch):
    """What the page would hand to a job."""
    started = []
    monkeypatch.setattr(page, "start_job", lambda task, arguments: started.append(make_plan(arguments["plan"])))
    return started


def labelled(widgets, start):
    return next(widget for widget in widgets if widget.label.startswith(start))


def test_the_dynamic_form_makes_a_plan(plans):
    roles = {"id": "id", "event": "status", "event_value": "died", "competing_values": ["transplant"], "time": "days"}
    chosen = {"_recipe": "dynamic-risk", "_horizons": "2y", "_measured": "day", "_severity": "worst_oedema"}
    settings = {"cohort": save_cohort(cohort_from_frame(pbc_visits())), "time_unit": "days", **roles, **chosen}
    app = AppTest.from_function(draw, args=(settings,), default_timeout=60).run()
    assert not labelled(app.button, "Develop the model").click().run().exception
    assert (plans[0].measured_at, plans[0].severity, plans[0].horizons) == ("day", "worst_oedema", ("2y",))


def test_coded_events_are_uploaded_developed_on_scored_and_deleted_with_their_cohort(plans, store):
    def upload(app):
        for start, table in zip(("People", "Events"), simulated_claims(1500), strict=True):
            labelled(app.file_uploader, start).set_value(
                (f"{start}.csv", table.to_csv(index=False).encode(), "text/csv")
            )
        return app.run()

    settings = {"_recipe": "claims-nowcast", "_claims": True, "_budget": "quick", "_claims_outcome": "disabled_on"}
    app = upload(AppTest.from_function(draw, args=(settings,), default_timeout=60).run())
    assert not labelled(app.button, "Develop the model").click().run().exception
    report = develop(plans[0].changed(bootstrap=0, explain=False))
    done = {"run": keep(report), "model": f"store:{report.model.digest}", "holds_patient_data": False}
    app = upload(AppTest.from_function(draw, args=({"_developed": done},), default_timeout=60).run())
    assert not app.exception and labelled(app.get("download_button"), "Download the risks")
    assert list(store.glob("cohorts/*events*"))
    delete_cohort(report.cohort.digest)
    assert not list(store.glob("cohorts/*events*"))
