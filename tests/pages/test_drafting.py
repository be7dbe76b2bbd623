"""What is computed is computed once."""

from collections import Counter
from functools import partial

from cohortlens.core.report.chapters import chapters
from cohortlens.core.report.document import Section
from cohortlens.core.store.cohorts import save_cohort
from cohortlens.data.cohort import Cohort
from cohortlens.data.reading import cohort_from_frame
from cohortlens.pages.widgets import current

STEPS = ("cohort", "model", "mapping", "study", "checks")


def test_going_round_the_pages_again_or_reloading_reads_no_column(screen, simulate, formula_file, monkeypatch):
    calls, open_file = Counter(), Cohort.open

    def counted(name, work, *arguments):
        calls[name] += 1
        return work(*arguments)

    def opened(path):
        cohort = counted("open", open_file, path)
        object.__setattr__(cohort, "column", partial(counted, "column", cohort.column))
        return cohort

    monkeypatch.setattr(Cohort, "open", opened)
    monkeypatch.setattr(current, "open_choice", partial(counted, "model", current.open_choice))
    frame = simulate(150).replace({"sex": {"F": "Fem"}})
    roles = {"id": "id", "event": "death", "time": "years", "time_unit": "years", "subgroups": ["sex"]}
    models = [{"kind": "model", "source": str(formula_file)}]
    page = screen("cohort", cohort=save_cohort(cohort_from_frame(frame)), models=models, **roles)
    for name in STEPS:
        page.turn_to(name)
    first_round = dict(calls)
    for name in STEPS:
        page = page.turn_to(name).reloaded()
    assert calls == first_round and (calls["open"], calls["model"]) == (1, 1) and calls["column"]


def test_a_planned_sample_size_outlives_a_reload(screen):
    assert screen("planning.plan").set("Patients you expect", 900).reloaded().find("Patients you expect").value == 900


def test_a_new_section_joins_the_chapter_before_it():
    names = ["summary", "cohort", "discrimination", "new", "updating", "methods", "checklist"]
    found = chapters([Section(id=name, title=name, blocks=[]) for name in names])
    assert [(chapter, [section.id for section in held]) for chapter, held in found.items()] == [
        ("Summary", ["summary"]),
        ("Performance", ["discrimination", "new", "updating"]),
        ("Patients and data", ["cohort"]),
        ("Methods and checklists", ["methods", "checklist"]),
    ]
