"""Explanations as reports show them."""

import json
from dataclasses import replace

import numpy as np

import cohortlens
from cohortlens.core.explanations.api import explain
from cohortlens.core.explanations.blocks import timing_sentence
from cohortlens.core.explanations.summary import ExplanationSummary


def test_the_command_needs_no_outcome_and_writes_aggregates_only(simulate, formula_file, cli, tmp_path):
    cohort = simulate()[["id", "age", "sex"]].assign(born=["Atlantis"] * 2 + ["North", "South"] * 299)
    cohort.to_csv(tmp_path / "c.csv", index=False)
    arguments = ["explain", tmp_path / "c.csv", "--model", formula_file, "--out", tmp_path / "out"]
    assert cli(*arguments, "--horizon", "4y")[0] == 2 and not (tmp_path / "out").exists()
    status, printed = cli(*arguments, "--subgroup", "born", "--subgroup", "sex")
    assert status == 0 and "Age moves the predicted risk at 5 years most" in printed
    text = (tmp_path / "out/explanations.json").read_text()
    summary = json.loads(text)["explanations"]
    assert summary["times"] == [1, 3, 5] and len(summary["dependences"][0]["values"]) == 10
    assert [group["importance"] is None for group in summary["groups"]["born"]].count(True) == 1
    assert len(text) < 2000 and "Atlantis" not in text + (tmp_path / "out/report.html").read_text()


def test_a_validation_explains_its_model_and_says_what_matters_early_and_late(simulate, formula_file):
    settings = {"event": "death", "time": "years", "time_unit": "years", "horizons": [5], "bootstrap": 0}
    report = cohortlens.validate(simulate(), models=[formula_file], **settings)
    sections = {section.id: section for section in report.document.sections}
    assert "Age matters most both early" in sections["explanations"].blocks[0].text
    band = sections["importance"].blocks[1].charts[0].series[0]
    assert (np.array(band.lower) < band.y).all() and (np.array(band.y) < band.upper).all()
    crossing = replace(report.results.detail(ExplanationSummary), importance=[[1, 4, 9], [3, 4, 4]])
    assert timing_sentence(crossing) == (
        "Sex matters most early (up to 1 year), and Age late (from 5 years). "
        "More important early: Sex. More important late: Age."
    )
    assert (
        "explanations"
        not in cohortlens.validate(simulate(), models=[formula_file], explain=False, **settings).results.details
    )


def test_the_background_has_the_cohorts_mean_risk(simulate, formula_file):
    cohort = simulate(700)
    for seed in range(3):
        summary = explain(cohort, formula_file, seed=seed).summary
        assert summary.background_rows == 100 and abs(summary.baseline - cohort.risk.mean()) < 0.002
