import pytest

from cohortlens.core.development.plan import make_plan
from cohortlens.core.development.workflow import develop, keep
from cohortlens.core.store.cohorts import delete_cohort, save_cohort
from cohortlens.data.reading import cohort_from_frame
from cohortlens.data.stand_ins import pbc_visits, simulated_claims
from cohortlens.pages.modelling import develop as develop_page


@pytest.fixture
def plans(monkeypatch):
    """What the page would hand to a job."""
    started = []
    monkeypatch.setattr(develop_page, "start_job", lambda task, arguments: started.append(make_plan(arguments["plan"])))
    return started


def test_the_dynamic_form_makes_a_plan(screen, plans):
    roles = {"id": "id", "event": "status", "event_value": "died", "competing_values": ["transplant"], "time": "days"}
    cohort = save_cohort(cohort_from_frame(pbc_visits()))
    page = screen("modelling.develop", cohort=cohort, time_unit="days", **roles).set("Recipe", "tiered-risk")
    assert page.find("Develop the model").disabled
    page.set("Recipe", "dynamic-risk").set("by when", "2y").set("measured", "day").set("Severity", "worst_oedema")
    page.reloaded().press("Develop the model")
    assert (plans[0].measured_at, plans[0].severity, plans[0].horizons) == ("day", "worst_oedema", ("2y",))


def test_coded_events_are_uploaded_developed_on_scored_and_deleted_with_their_cohort(screen, plans, store):
    def upload(page):
        for start, table in zip(("People", "Events"), simulated_claims(1500), strict=True):
            page.upload(f"{start}.csv", table.to_csv(index=False).encode(), start)
        return page

    settings = {"_recipe": "claims-nowcast", "_claims": True, "_budget": "quick", "_claims_outcome": "disabled_on"}
    upload(screen("modelling.develop", **settings)).press("Develop the model")
    report = develop(plans[0].changed(bootstrap=0, explain=False))
    page = upload(
        screen("modelling.develop", _developed={"run": keep(report), "model": f"store:{report.model.digest}"})
    )
    assert "Download the risks" in [button.label for button in page.get("download_button")]
    assert list(store.glob("cohorts/*events*"))
    delete_cohort(report.cohort.digest)
    assert not list(store.glob("cohorts/*events*"))
