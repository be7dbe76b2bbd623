import pytest

from cohortlens.core.examples import example


def test_each_view_of_the_explain_page(screen):
    page = screen("closer.explain", **example("gbsg").settings)
    for view, text, charts in [
        ("Overall", "Positive lymph nodes moves the predicted risk at 5 years most", 4),
        ("One input", "", 1),
        ("One patient", "sample of the cohort", 2),
        ("By group", "by menopause", 0),
        ("Effect on accuracy", "relies most on Positive lymph nodes", 2),
    ]:
        assert text in page.set("View", view).html and len(page.get("plotly_chart")) == charts


def test_any_patient_can_be_explained_not_only_those_drawn(screen, simulate, formula_file, tmp_path, monkeypatch):
    monkeypatch.setattr("cohortlens.core.explanations.sample.MOST_EXPLAINED", 20)
    (cohort := simulate(150)).drop(columns=["risk", "died_5y"]).to_csv(tmp_path / "c.csv", index=False)
    roles = {"id": "id", "event": "death", "time": "years", "time_unit": "years", "horizons": ["5y"]}
    models = [{"kind": "model", "source": str(formula_file)}]
    page = screen("closer.explain", cohort=str(tmp_path / "c.csv"), models=models, **roles).set("View", "One patient")
    assert "P000007" not in str(page.find("Patient").options)
    assert f"is {cohort.risk[7]:.1%}, against" in page.set("identifier", " p000007").reloaded().html
    assert "No analysed patient" in page.set("identifier", "P9").error[0].value


def test_following_patients_asks_what_the_other_outcome_means(screen, tmp_path, formula_file):
    rows = [f"{p},{day},{60 + p + day},M,{p % 2},{3 + p}" for p in range(8) for day in range(3)]
    (tmp_path / "long.csv").write_text("\n".join(["id,day,age,sex,died,stay", *rows]))
    roles = {"id": "id", "event": "died", "time": "stay", "time_unit": "years", "horizons": ["1y"]}
    models = [{"kind": "model", "source": str(formula_file)}]
    page = screen("closer.dynamic", cohort=str(tmp_path / "long.csv"), models=models, **roles).set("measured", "day")
    assert not page.get("plotly_chart") and page.reloaded().expander[0].proto.expanded
    page.set("whose outcome is", "competing")
    assert page.find("highest peak").options[-1] == "0 · Competing event at 3 years"
    page = page.set("identifier", "2").set("Explain the prediction", 1).reloaded()
    assert "The risk within 1 year is 6.6%" in page.html
    page.set("Alert at", "7").set("View", "By outcome")
    assert page.draft["thresholds"] == pytest.approx([0.07]) and len(page.get("plotly_chart")) == 2
