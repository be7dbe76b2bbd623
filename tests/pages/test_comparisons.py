from cohortlens.data.reading import read_cohort
from cohortlens.models.column import ColumnModel
from cohortlens.pages.panels.comparisons import PANEL


def test_the_panel_fills_in_the_study(screen, cohort_file):
    cohort = read_cohort(cohort_file)
    page = screen(lambda: PANEL.draw(cohort, [ColumnModel("risk", is_risk=True)]))
    page.multiselect[0].set_value(["age", "sex"])
    page.multiselect[2].set_value(["sex", "died_5y"]).run()
    settings = page.set("Measure gaps from", ["sex=M"]).set("Risk tiers", "7, 30%").draft
    assert (settings["comparator"], settings["intersections"]) == (["age", "sex"], [["sex", "died_5y"]])
    assert (settings["reference_groups"], settings["tier_cutoffs"]) == (["sex=M"], [0.07, 0.3])
