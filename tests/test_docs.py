"""The examples in the README and the docs parse, load or run, and their links lead somewhere."""

import json
import re
import shlex
from pathlib import Path

import pytest
import typer
import yaml
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

import cohortlens
from cohortlens.core.cli.main import build
from cohortlens.core.sharing.deployment import Deployment
from cohortlens.core.study.missing import PublishedCohort
from cohortlens.core.study.study import make_study
from cohortlens.data.specifications import read_mapping, specify

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
PROGRAM = typer.main.get_command(build())


def blocks(text, *languages):
    return [content for language, content in FENCED.findall(text) if language in languages]


def pages_with(*languages):
    return [name for name, text in PAGES.items() if blocks(text, *languages)]


def command_lines(text):
    """A line of options alone belongs to `validate`. What follows a pipe or a wide gap is no part of the command."""
    for line in "\n".join(blocks(text, "", "sh")).replace("\\\n", " ").splitlines():
        line = f"cohortlens validate ... {line} --out out" if line.startswith("--") else line
        if line.startswith("cohortlens "):
            line = re.sub(r" {3,}(?![- ]).*", "", line.replace("[--", "--").replace("]", ""))
            words = shlex.split(line, comments=True)[1:]
            yield words[: min([len(words), *(at for at, word in enumerate(words) if word in (">", "|"))])]


def command_of(words):
    command = PROGRAM
    while hasattr(command, "commands") and words and not words[0].startswith("-"):
        assert words[0] in command.commands, f"'{words[0]}' is not a command"
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options_of(command):
    own = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    return own.union(["--help"], *map(options_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", PAGES)
def test_commands_parse(page):
    for words in command_lines(PAGES[page]):
        command, arguments = command_of(words)
        arguments += ["--out", "out"] * ("..." in words and "--out" not in words)
        assert command.make_context("cohortlens", arguments).args == []


@pytest.mark.parametrize("page", PAGES)
def test_commands_and_options_named_in_the_text_exist(page):
    """On a page about a benchmark script, bare options are the script's."""
    starts = "cohortlens " if "python benchmarks/" in PAGES[page] else "cohortlens |--"
    for span in re.findall(rf"`((?:{starts})[^`]+)`", FENCED.sub("", PAGES[page])):
        words = span.split()
        named = words[0] == "cohortlens" and not words[1].isupper()
        known = options_of(command_of(words[1:])[0] if named else PROGRAM)
        assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", span)) <= known, span


@pytest.mark.parametrize("page", pages_with("yaml", "json"))
def test_files_load(page, tmp_path):
    """A fragment is laid over the page's last whole file of its kind, or else over a small study."""
    study = {"cohort": "cohort.csv", "event": "death", "id": "id", "models": [{"kind": "risk", "source": "risk"}]}
    earlier, path = {}, tmp_path / "example.yaml"
    for text in blocks(PAGES[page], "json"):
        assert json.loads(text)
    for text in blocks(PAGES[page], "yaml"):
        path.write_text(text.replace("RANDOM", "r" * 32), encoding="utf-8")
        content = read_mapping(path)
        if content.keys() & {"inputs", "examples"}:
            earlier = content if "inputs" in content else earlier | content
            path.write_text(yaml.safe_dump(earlier), encoding="utf-8")
            cohortlens.load_model(path)
        elif content.keys() & {"oidc", "proxy"}:
            earlier = {key: value for key, value in earlier.items() if key != "oidc"} | content
            specify(Deployment, earlier, page)
        elif "columns" in content:
            specify(PublishedCohort, content, page)
        else:
            make_study(study | content)


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_runs(page, simulate, tmp_path, monkeypatch):
    cohort = simulate(150).assign(days=lambda rows: rows.years * 365.25, male=lambda rows: 1.0 * (rows.sex == "M"))
    inputs = cohort[["age", "male"]]
    fitted = CoxPHSurvivalAnalysis().fit(inputs, Surv.from_arrays(cohort.death == 1, cohort.days))
    monkeypatch.chdir(tmp_path)
    cohort.to_csv("cohort.csv", index=False)
    names = {"cohortlens": cohortlens, "cohort": cohort, "frame": cohort, "fitted": fitted, "model": fitted}
    names |= {"X_train": inputs, "X": inputs[:5], "B": inputs[5:25]}
    for text in blocks(PAGES[page], "python"):
        exec(compile(text, page, "exec"), names)
    assert len(names["report" if "report" in names else "found"].values)


def anchors(text):
    headings = re.findall(r"^#+ (.+)$", FENCED.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for target in re.findall(
        r"\]\((?!https?:|mailto:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", FENCED.sub("", PAGES[page]))
    ):
        file, _, anchor = target.partition("#")
        path = (ROOT / page).parent / file if file else ROOT / page
        assert path.exists(), target
        assert not anchor or anchor in anchors(path.read_text(encoding="utf-8")), target


def test_the_readme_lists_every_page():
    assert [page for page in PAGES if page != "README.md" and f"({page})" not in PAGES["README.md"]] == []
