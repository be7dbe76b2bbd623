"""Starts, watches and cancels jobs. Each has a folder in the store, so any session can find it again."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

import psutil
from pydantic import BaseModel

from ..sharing.access import current_person, require
from ..store.database import folder, home
from .processes import hand_over


class JobState(BaseModel):
    status: Literal["running", "done", "failed", "cancelled"] = "running"
    done: float = 0.0
    message: str = "Starting"
    result: dict[str, Any] = {}


def start_job(task: str, arguments: dict[str, Any]) -> str:
    """Run `tasks/<task>.py` in a process of its own, as the current person, and return the job's identifier."""
    order = {"task": task, "arguments": arguments, "person": asdict(require("analyst", "start a run"))}
    place = folder("jobs") / uuid.uuid4().hex
    place.mkdir()
    (place / "job.json").write_text(json.dumps(order), encoding="utf-8")
    process = hand_over(place)
    (place / "process.json").write_text(json.dumps([process.pid, process.create_time()]), encoding="utf-8")
    return place.name


def record_state(place: Path, state: JobState) -> None:
    """Append, because Windows cannot replace a file that a page is reading."""
    with (place / "states.jsonl").open("a", encoding="utf-8") as states:
        states.write(state.model_dump_json() + "\n")


def job_state(identifier: str) -> JobState:
    place = home() / "jobs" / identifier
    if not (identifier.isalnum() and place.is_dir() and _owner(place) == current_person().name):
        return JobState(status="failed", message="This job is no longer in the store. Start it again.")
    alive = is_alive(place)
    states = place / "states.jsonl"
    lines = states.read_bytes().split(b"\n")[:-1] if states.exists() else []
    state = JobState.model_validate_json(lines[-1]) if lines else JobState()
    if state.status == "running" and not alive:
        return JobState(status="failed", message="The work stopped before it finished. Start it again.")
    return state


def cancel_job(identifier: str) -> None:
    place = home() / "jobs" / identifier
    if job_state(identifier).status == "running" and (process := _process(place)):
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()
        record_state(place, JobState(status="cancelled", message="Cancelled."))


def is_alive(place: Path) -> bool:
    return (place / "process.json").exists() and _process(place) is not None


def _owner(place: Path) -> str:
    return json.loads((place / "job.json").read_bytes())["person"]["name"]


def _process(place: Path) -> psutil.Process | None:
    """The job's process, if it lives. The start time tells it from a later one with the same number."""
    number, started = json.loads((place / "process.json").read_bytes())
    with suppress(psutil.Error):
        process = psutil.Process(number)
        if abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None
