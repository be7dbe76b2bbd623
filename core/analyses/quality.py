"""The data checks, as a report may show them."""

from dataclasses import dataclass, replace

from ...data.checks.check import Status
from ..results import Results
from ..run import Run
from .analysis import Analysis


@dataclass(frozen=True)
class CheckStatus:
    code: str
    title: str
    status: Status


@dataclass(frozen=True)
class Quality:
    checks: list[CheckStatus]


def _quality(run: Run, results: Results) -> Quality:
    results.findings = [
        replace(finding, count=None) if run.privacy.is_small(finding.count or 0) else finding
        for finding in run.preparation.findings
    ]
    return Quality([CheckStatus(check.code, check.title, check.status) for check in run.preparation.checks])


ANALYSIS = Analysis("quality", 10, "Recording the checks", _quality)
