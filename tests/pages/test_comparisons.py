from streamlit.testing.v1 import AppTest


def comparisons_panel(path):
    from pathlib import Path

    from cohortlens.data.reading import read_cohort
    from cohortlens.models.column import ColumnModel
    from cohortlens.pages.panels.comparisons import PANEL
    from cohortlens.pages.widgets import draft

    draft.attach()
    PANEL.draw(read_cohort(Path(path)), [ColumnModel("risk", is_risk=True)])


def test_the_panel_fills_in_the_study(cohort_file):
    app = AppTest.from_function(comparisons_panel, args=(str(cohort_file),), default_timeout=60).run()
    app.multiselect[0].set_value(["age", "sex"])
    app.multiselect[2].set_value(["sex", "died_5y"]).run()
    app.multiselect[3].set_value(["sex=M"])
    app.text_input[0].set_value("7, 30%").run()
    settings = app.session_state["draft"]
    assert (settings["comparator"], settings["intersections"]) == (["age", "sex"], [["sex", "died_5y"]])
    assert (settings["reference_groups"], settings["tier_cutoffs"]) == (["sex=M"], [0.07, 0.3])
