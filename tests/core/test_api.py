import json

import pytest

import cohortlens


def test_check_finds_what_the_command_does_with_or_without_a_model(cli, simulate, formula_file, tmp_path):
    cohort = simulate(200).drop(columns="died_5y").assign(id=lambda rows: rows.index // 2)
    cohort.to_csv(tmp_path / "cohort.csv", index=False)
    roles = {"id": "id", "event": "death", "time": "years", "time_unit": "years", "horizons": [5]}
    options = ["--id", "id", "--event", "death", "--time", "years", "--time-unit", "years", "--horizon", "5", "--json"]
    for models in ([], [formula_file]):
        found = cohortlens.check(cohort, models=models, **roles)
        status, printed = cli("check", tmp_path / "cohort.csv", *options, *(["--model", *models] if models else []))
        assert status == 2 and found.set_index("code").severity["duplicate_ids"] == "stop"
        assert list(found.message) == [finding["message"] for finding in json.loads(printed)["findings"]]


def test_check_refuses_a_misspelt_keyword(simulate):
    with pytest.raises(cohortlens.InputError, match="time_units"):
        cohortlens.check(simulate(50), event="death", time_units="years")


def test_every_exported_name_can_be_imported():
    assert [getattr(cohortlens, name).__name__ for name in cohortlens.__all__] == cohortlens.__all__
