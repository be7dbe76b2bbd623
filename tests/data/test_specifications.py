import pytest

from cohortlens.core.study.study import make_study, read_study
from cohortlens.data.errors import InputError

STUDY = "cohort: a.csv\nevent: died\nmodels: [{kind: risk, source: risk}]\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("subgroup: [sex]", "did you mean 'subgroups'"),
        ("subgroups: sex", r"'subgroups' must be a list, written like \[a, b\]"),
        ("thresholds: [10%]", "'thresholds' must be a plain number"),
        ("thresholds: [60]", "--tier-cutoff"),
        ("event: dead", "'event' appears twice"),
        ("title: " + "[" * 40 + "]" * 40, "limit of 30 levels"),
        ("title: " + "[" * 600 + "]" * 600, "limit of 30 levels"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistyped_study_is_refused_with_its_fix(tmp_path, line, message):
    (tmp_path / "study.yaml").write_text(STUDY + line, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        make_study(read_study(tmp_path / "study.yaml"))
