import json

from streamlit.testing.v1 import AppTest

import cohortlens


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


def test_pooling_hospitals(visitor, app_url, simulate, tmp_path):
    files = [tmp_path / f"{name}.json" for name in ("North", "South", "results")]
    for seed, path in enumerate(files):
        report = cohortlens.validate(
            simulate(seed=seed), event="died_5y", risks=["risk"], thresholds=[0.3], bootstrap=20
        )
        path.write_text(report.results.to_json(), encoding="utf-8")
    visitor.page.goto(f"{app_url}/pool")
    visitor.sees("two or more hospitals")
    visitor.upload(files)
    visitor.sees("Over 3 sites, the AUC averages")
    visitor.look("pool")
    values = json.loads(visitor.download("Results (JSON)").read_text())["values"]
    assert {row["group"] for row in values} == {"site=North", "site=South", "site=Site 3", "pooled"}
