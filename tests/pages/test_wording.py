"""Messages name what is on the screen, and users' text stays text."""

import ast
import re
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import pytest

from cohortlens.pages.shell.navigation import _plans
from cohortlens.pages.widgets.controls import CONTROLS, advice
from cohortlens.pages.widgets.text import literal

ROOT = Path(__file__).parents[2]
NEVER_IN_THE_APP = {
    *("--scheduler", "--sign-in", "--rehearse"),  # Refused before a server starts.
    *("--recipe", "--policy", "--definition", "--study"),  # The app offers only those that exist.
    *("--landmark", "--threshold"),  # The app gives a step, and takes a threshold within its limits.
    "--baseline",  # Named only as part of a command, which is left out.
}


@cache
def nodes(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def texts(path):
    return [node.value for node in nodes(path) if isinstance(node, ast.Constant) and isinstance(node.value, str)]


def drawn_by(module):
    """The files under pages/ that a page draws with, other than the table itself."""
    waiting, files = [module], set(ROOT.glob("pages/panels/*.py")) if module.endswith(".study") else set()
    while waiting:
        path = ROOT.joinpath(*(name := waiting.pop()).split(".")[1:]).with_suffix(".py")
        if name.startswith("cohortlens.pages") and path.is_file() and path not in files and path.stem != "controls":
            files.add(path)
            imports = [node for node in nodes(path) if isinstance(node, ast.ImportFrom)]
            waiting += [resolve_name("." * n.level + (n.module or ""), name.rpartition(".")[0]) for n in imports]
    return files


def test_every_option_that_a_message_names_has_its_control():
    files = [path for folder in ("core", "data", "models", "validation") for path in (ROOT / folder).rglob("*.py")]
    messages = [text for path in files if path.relative_to(ROOT).parts[1] != "cli" for text in texts(path)]
    left = {option for text in messages for option in re.findall(r"(?<![\w-])--[a-z][a-z-]*", text)}
    assert left - {option.split()[0] for option in CONTROLS} <= NEVER_IN_THE_APP


def test_every_control_is_on_its_page():
    modules = {plan.path: plan.draw.__module__ for plan in _plans()}
    for control in (control for controls in CONTROLS.values() for control in controls if control.page):
        shown = [text for path in drawn_by(modules[control.page]) for text in texts(path)]
        for label in filter(None, [control.label, control.fold]):
            assert any(text == label or text.startswith(f"{label} (") for text in shown), control


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            "Give --time-unit days, if that is its unit.",
            "Give days under “Its unit”, if that is its unit.  \n“Its unit” is on the Cohort page.",
        ),
        ("It has text. Correct it, or say what it means with --recode or --missing-code.", "It has text. Correct it."),
        ('Ids repeat. To go on as it is, give --override "ids=YOUR REASON".', "Ids repeat."),
        ("There is no column 'a--time'.", literal("There is no column 'a--time'.")),
    ],
)
def test_a_message_is_put_in_the_apps_words(message, shown):
    assert advice(message) == shown


def test_a_refusal_on_a_page_names_its_control(screen, simulate, tmp_path):
    simulate(60).to_csv(path := tmp_path / "ward.csv", index=False)
    page = screen("study", cohort=str(path), event="died_5y", models=[{"kind": "risk", "source": "risk"}])
    refusal = page.set("Split by date", "age").press("Check the data").error[0].value
    assert "“Time until the outcome is known” is on the Study page, under “Change over time”" in refusal
    assert "--" not in refusal


@pytest.mark.parametrize("label", ["Age (years), at 14:30", "'F' means", "egfr_2021: <0.5 mg/dL, 10% & more!", "IL-6"])
def test_an_ordinary_label_is_read_out_as_it_is(label):
    assert literal(label) == label
