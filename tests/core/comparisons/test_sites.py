import json

import numpy as np
import pytest

from cohortlens.core.comparisons.result_files import pool_files, read_site_file
from cohortlens.core.comparisons.sites import pool_sites
from cohortlens.data.errors import InputError
from cohortlens.validation.estimate import Estimate


@pytest.fixture
def cohort(simulate):
    frame = simulate(900).assign(site=np.repeat(["A", "B", "C"], 300))
    return frame.assign(risk=frame.risk * np.where(frame.site == "B", 0.7, 1))


def site_file(report, name):
    return read_site_file(name, report.results.to_json().encode())


def test_pooling_files_equals_pooling_one_cohort(cohort, study_of, cli, tmp_path, text_of):
    together = study_of(cohort, site="site")
    assert "a new site can expect" in text_of(together, "sites")
    for name, rows in cohort.groupby("site"):
        # One hospital keeps follow-up in days.
        days = {"time_unit": "days"} if name == "C" else {}
        report = study_of(rows.assign(years=rows.years * (365.25 if days else 1)), name, **days)
        (tmp_path / name).mkdir()
        (tmp_path / name / "results.json").write_text(report.results.to_json(), encoding="utf-8")
    assert (
        cli("pool", tmp_path / "A", tmp_path / "B" / "results.json", tmp_path / "C", "--out", tmp_path / "out")[0] == 0
    )
    assert (tmp_path / "out" / "report.pdf").read_bytes().startswith(b"%PDF")
    rows = json.loads((tmp_path / "out" / "results.json").read_text(encoding="utf-8"))["values"]
    assert {row["group"] for row in rows} == {"site=A", "site=B", "site=C", "pooled"}
    pooled = {row["metric"]: row for row in rows if row["group"] == "pooled"}
    for metric in ("auc", "c_uno", "oe_ratio", "oe_ratio_new_site", "calibration_slope"):
        expected = together.results.get(metric, "risk", 5, "pooled")
        assert (pooled[metric]["estimate"], pooled[metric]["upper"]) == pytest.approx((expected.value, expected.upper))
    status, printed = cli("pool", tmp_path / "A", tmp_path / "B", "--out", tmp_path / "A")
    assert status == 2 and "would be replaced" in " ".join(printed.split())


def test_files_that_do_not_belong_together_are_refused(cohort, study_of):
    first, rest = site_file(study_of(cohort[:300]), "first"), cohort[300:600]
    renamed = study_of(rest.assign(other=rest.risk), models=[{"kind": "risk", "source": "other"}])
    for other, message in (
        (study_of(cohort[:300]), "same cohort"),
        (study_of(rest, horizons=["3y"]), "share no horizon"),
        (study_of(rest, time=None), "different kinds of outcome"),
        (renamed, "different models"),
    ):
        with pytest.raises(InputError, match=message):
            pool_files([first, site_file(other, "second")])
    pooled = pool_files([first, site_file(renamed, "second")], same_model=True)
    assert pooled.pools[0].measure("auc").pooled.sites == 2
    for content in (b"", b"[1]", b"\xff\xfe", pooled.to_json().encode()):
        with pytest.raises(InputError, match="not the results.json of one validation"):
            read_site_file("wrong", content)


def test_a_site_without_events_still_counts():
    def site(ratio):
        values = {"oe_ratio": Estimate(ratio, standard_error=0.1), "n": Estimate(200), "expected_risk": Estimate(0.1)}
        return {(metric, None): estimate for metric, estimate in values.items()}

    pooled = pool_sites({"a": site(1.0), "b": site(1.1), "c": site(0)}, None).measure("oe_ratio").pooled
    without = pool_sites({"a": site(1.0), "b": site(1.1)}, None).measure("oe_ratio").pooled
    assert pooled.sites == 3 and pooled.mean.value < without.mean.value
