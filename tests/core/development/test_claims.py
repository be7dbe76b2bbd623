import numpy as np
import pandas as pd
import pytest

from cohortlens.core.development.claims.definition import ClaimsSettings, read_groups
from cohortlens.core.development.claims.features import AGE, OUTCOME, build_claims_table
from cohortlens.data.errors import InputError
from cohortlens.data.reading import cohort_from_frame
from cohortlens.data.stand_ins import SIMULATED_GROUPS, simulated_claims

INDEX = pd.Timestamp("2020-01-01")


def build(people, events, tmp_path, **settings):
    events.to_csv(tmp_path / "events.csv", index=False)
    roles = {"id": "id", "outcome_date": "disabled_on", "events": str(tmp_path / "events.csv")}
    return build_claims_table(cohort_from_frame(people), ClaimsSettings(**roles | settings), with_outcome=True)


@pytest.mark.parametrize("seed", range(3))
def test_the_table_is_what_pandas_counts(tmp_path, seed):
    people, events = simulated_claims(300, seed)
    groups = SIMULATED_GROUPS | {"circulation": ("i", "I10.9")}
    table = build(people, events, tmp_path, groups=groups, as_of=INDEX.date(), birth_date="born").cohort.frame()
    at_risk = people[~(people["disabled_on"] < INDEX)]
    assert table["id"].tolist() == at_risk["id"].tolist() and "disabled_on" not in table
    assert table[OUTCOME].tolist() == (at_risk["disabled_on"] < INDEX + pd.Timedelta(days=365)).tolist()
    assert table[AGE].to_numpy() == pytest.approx((INDEX - at_risk["born"]).dt.days.to_numpy() / 365.25)
    recent = events[(INDEX - events["date"]).dt.days.between(1, 1095)]
    for name, starts in groups.items():
        counts = recent.loc[recent["code"].astype(str).str.startswith(starts[0].upper()), "id"].value_counts()
        assert table[name].tolist() == at_risk["id"].isin(counts.index[counts >= 3]).tolist(), name


def test_the_window_runs_from_1095_days_to_one_day_before_and_ids_meet_however_written(tmp_path):
    days = {"001": [1, 2, 1095], "2.0": [0, 1, 2], " 3": [1, 2, 1096], "9": [-400]}
    events = pd.DataFrame(
        [(who, "e11.9", INDEX - pd.Timedelta(days=d)) for who in days for d in days[who]],
        columns=["ID", "code", "date"],
    )
    people = pd.DataFrame({"id": [1, 2, 3], "disabled_on": pd.to_datetime(["2020-01-01", "2020-12-30", "2020-12-31"])})
    table = build(people, events, tmp_path, as_of=INDEX.date()).cohort
    assert (table.column("code_E11").tolist(), table.column(OUTCOME).tolist()) == ([1, 0, 0], [1, 1, 0])


def test_the_papers_design_indexes_a_case_at_its_outcome(tmp_path):
    people, events = simulated_claims(400)
    table = build(people, events, tmp_path, design="paper", birth_date="born").cohort.frame().merge(people, on="id")
    cases = table[table["disabled_on"].notna()]
    assert table[OUTCOME].tolist() == table["disabled_on"].notna().tolist() and len(cases) > 20
    assert cases[AGE].to_numpy() == pytest.approx((cases["disabled_on"] - cases["born"]).dt.days.to_numpy() / 365.25)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda e: e.assign(date=e["date"].dt.strftime("%d/%m/%y")), {}, "year first"),
        (lambda e: e.assign(id=e["id"] + 10_000), {}, "Use the same identifiers"),
        (lambda e: e.rename(columns={"code": "codes"}), {}, "Did you mean 'codes'"),
        (lambda e: e, {"as_of": "2020-09-01"}, "does not cover the outcome window"),
        (lambda e: e, {"as_of": "2017-01-01"}, "does not cover 1,095 days"),
        (lambda e: e, {"groups": {"other": ["250"]}}, "one coding system"),
    ],
)
def test_events_that_would_give_a_wrong_table_are_refused(tmp_path, change, settings, message):
    people, events = simulated_claims(50)
    with pytest.raises(InputError, match=message):
        build(people, change(events), tmp_path, **settings)


def test_dates_that_could_be_read_two_ways_are_refused(tmp_path):
    people, events = simulated_claims(50)
    with pytest.raises(InputError, match="disabled_on.*like 2020-01-31"):
        build(people.assign(disabled_on=["03/04/2020", "05/06/2020"] * 25), events, tmp_path)


def test_code_groups_keep_their_leading_zeros(tmp_path):
    (tmp_path / "groups.csv").write_text("Group,Code\ninfection,003\ninfection,038.9\n", encoding="utf-8-sig")
    assert read_groups(tmp_path / "groups.csv") == {"infection": ("003", "038.9")}


def test_a_claims_model_scores_people_at_a_later_date(cli, tmp_path):
    people, events = simulated_claims(2500)
    people.to_csv(tmp_path / "people.csv", index=False)
    events.to_parquet(tmp_path / "events.parquet")
    files, out = [tmp_path / "people.csv", "--events", tmp_path / "events.parquet"], tmp_path / "out"
    roles = ["--id", "id", "--event", "disabled_on", "--birth-date", "born", "--resample", "undersample"]
    quick = ["--budget", "quick", "--bootstrap", 40, "--no-explain"]
    status, printed = cli("develop", *files, "--recipe", "claims-nowcast", *roles, *quick, "--out", out)
    assert status == 0, printed
    saved = ["--definition", out / "claims.yaml", "--model", out / "model.clmodel"]
    status, printed = cli("claims", *files, *saved, "--as-of", "2020-06-01", "--out", tmp_path / "risks.csv")
    assert status == 0, printed
    scored = pd.read_csv(tmp_path / "risks.csv").merge(people, on="id")
    later = scored["disabled_on"].notna()
    assert len(scored) == np.sum(~(people["disabled_on"] < "2020-06-01"))
    assert scored.loc[later, "risk"].mean() > 1.3 * scored.loc[~later, "risk"].mean()


def test_code_groups_are_read_as_a_spreadsheet_saves_them(tmp_path):
    text = "Code groups 2024\r\n\r\nGroup;Code\r\nStroke;I63\r\nSTROKE ;043.1\r\nDémence;F03\r\n"
    (tmp_path / "groups.csv").write_bytes(text.encode("utf-8-sig"))
    assert read_groups(tmp_path / "groups.csv") == {"Stroke": ("I63", "043.1"), "Démence": ("F03",)}
