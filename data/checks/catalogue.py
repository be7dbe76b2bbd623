"""Runs every check."""

from dataclasses import asdict

from ..discovery import discover
from .check import Check, CheckResult, Finding, Inspection, NotApplicable, Skipped


def catalogue() -> list[Check]:
    return [check for checks in discover(__name__.rpartition(".")[0], "CHECKS") for check in checks]


def run_checks(inspection: Inspection) -> list[CheckResult]:
    """The result of each check: stops first, then warnings, then the rest."""
    order = ["stop", "warning", "passed", "skipped", "not applicable"]
    return sorted((_run(check, inspection) for check in catalogue()), key=lambda result: order.index(result.status))


def _run(check: Check, inspection: Inspection) -> CheckResult:
    try:
        problems = list(dict.fromkeys(check.run(inspection)))
    except Skipped:
        return CheckResult(check.code, check.title, "skipped")
    except NotApplicable:
        return CheckResult(check.code, check.title, "not applicable")
    findings = tuple(Finding(**asdict(problem), code=check.code, severity=check.severity) for problem in problems)
    return CheckResult(check.code, check.title, check.severity if findings else "passed", findings)
