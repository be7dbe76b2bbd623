import pytest
from streamlit.testing.v1 import AppTest

from cohortlens.core.examples import example


def page(name, settings):
    import importlib

    import streamlit as st

    from cohortlens.pages.widgets import draft

    first = "draft" not in st.session_state
    draft.attach()
    if first:
        draft.start_over(settings)
    importlib.import_module(f"cohortlens.pages.{name}").PAGE.draw()


def opened(name, settings):
    app = AppTest.from_function(page, args=(name, settings), default_timeout=120).run()
    assert not app.exception
    return app


def words(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


@pytest.mark.parametrize(
    ("view", "text", "charts"),
    [
        ("Overall", "Positive lymph nodes moves the predicted risk at 5 years most", 4),
        ("One input", "", 1),
        ("One patient", "for the cohort on average", 2),
        ("By group", "by menopause", 0),
        ("Effect on accuracy", "relies most on Positive lymph nodes", 2),
    ],
)
def test_each_view_of_the_explain_page(view, text, charts):
    app = opened("closer.explain", example("gbsg").settings)
    app.segmented_control[0].set_value(view).run()
    assert text in words(app) and len(app.get("plotly_chart")) == charts


def test_following_patients_asks_what_the_other_outcome_means(tmp_path, formula_file):
    rows = [f"{p},{day},{60 + p + day},M,{p % 2},{3 + p}" for p in range(8) for day in range(3)]
    (tmp_path / "long.csv").write_text("\n".join(["id,day,age,sex,died,stay", *rows]))
    roles = {"id": "id", "event": "died", "time": "stay", "time_unit": "years", "horizons": ["1y"]}
    models = [{"kind": "model", "source": str(formula_file)}]
    app = opened("closer.dynamic", {"cohort": str(tmp_path / "long.csv"), "models": models, **roles})
    app.selectbox[0].set_value("day").run()
    assert not app.get("plotly_chart")
    app.radio[0].set_value("competing").run()
    assert "Competing event at 3 years" in app.selectbox[-1].options[0]
    assert "The risk within 1 year is" in words(app)
    app.number_input[0].set_value(7.0).run()
    app.segmented_control[0].set_value("By outcome").run()
    assert app.session_state["draft"]["thresholds"] == [0.07] and len(app.get("plotly_chart")) == 2
