"""Runs every check."""

from collections.abc import Collection, Iterable, Mapping

from ..columns import name_key
from ..discovery import discover
from ..errors import InputError, nearest
from .check import Check, CheckResult, Finding, Inspection, NotApplicable, Problem, Skipped

_ORDER = ["stop", "warning", "passed", "skipped", "not applicable"]
_MOST_STOPS_SHOWN = 30


def catalogue() -> list[Check]:
    return [check for checks in discover(__name__.rpartition(".")[0], "CHECKS") for check in checks]


def run_checks(
    inspection: Inspection, overrides: Mapping[str, str] | None = None, only: Collection[str] | None = None
) -> list[CheckResult]:
    """The result of each check: stops first, then warnings, then the rest."""
    checks, reasons = {check.code: check for check in catalogue()}, {}
    for key, reason in (overrides or {}).items():
        code, _, column = (part.strip() for part in key.partition(":"))
        if code not in checks:
            raise InputError(f"There is no check '{code}' to override. {nearest(code, checks)}")
        if checks[code].final:
            raise InputError(f"The check '{code}' cannot be overridden: no result would be right. Fix what it finds.")
        reasons[code, name_key(column)] = reason.strip()
    results = (_run(check, inspection, reasons) for check in checks.values() if only is None or check.code in only)
    return sorted(results, key=lambda result: _ORDER.index(result.status))


def refuse_if_stopped(results: Iterable[CheckResult]) -> None:
    stops = [finding for result in results for finding in result.findings if finding.severity == "stop"]
    # An unusable column leaves no rows, and is the cause.
    stops = [finding for finding in stops if finding.code != "no_rows"] or stops
    lines = [f"{finding}{_how_to_override(finding)}" for finding in stops[:_MOST_STOPS_SHOWN]]
    if len(stops) > 1:
        rest = ["The rest are listed by 'cohortlens check'."] if len(stops) > len(lines) else []
        raise InputError("\n- ".join([f"{len(stops)} problems stop this study:", *lines, *rest]))
    if stops:
        raise InputError(lines[0])


def _how_to_override(finding: Finding) -> str:
    return f' To go on as it is, give --override "{finding.key}=YOUR REASON".' if finding.can_override else ""


def _run(check: Check, inspection: Inspection, reasons: Mapping[tuple[str, str], str]) -> CheckResult:
    try:
        problems = {(problem.message, problem.column): problem for problem in check.run(inspection)}
    except Skipped:
        return CheckResult(check.code, check.title, "skipped")
    except NotApplicable:
        return CheckResult(check.code, check.title, "not applicable")
    findings = tuple(_finding(check, problem, reasons) for problem in problems.values())
    status = "stop" if any(finding.severity == "stop" for finding in findings) else "warning" if findings else "passed"
    return CheckResult(check.code, check.title, status, findings)


def _finding(check: Check, problem: Problem, reasons: Mapping[tuple[str, str], str]) -> Finding:
    stops = check.severity == "stop" and not problem.mild
    reason = reasons.get((check.code, name_key(problem.column or ""))) or reasons.get((check.code, ""))
    return Finding(
        check.code,
        "stop" if stops and not reason else "warning",
        problem.message,
        problem.consequence,
        problem.fix,
        problem.column,
        problem.count,
        override=reason if stops else None,
        can_override=stops and not check.final,
        remedies=problem.remedies,
    )
