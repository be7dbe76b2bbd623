"""The process that does one job, whose folder it reads from standard input. If none comes, the server has gone."""

import importlib
import json
import sys
from pathlib import Path

from ..failures import explain_failure
from ..sharing.access import Person, identify_with
from .jobs import JobState, record_state
from .startup import tune_process


def work(place: Path) -> None:
    def progress(done: float, activity: str) -> None:
        record_state(place, JobState(done=done, message=activity))

    job = json.loads((place / "job.json").read_bytes())
    person = Person(job["person"]["name"], tuple(job["person"]["roles"]), job["person"]["signed_in"])
    identify_with(lambda: person)
    try:
        result = importlib.import_module(f".tasks.{job['task']}", __package__).perform(job["arguments"], progress)
        record_state(place, JobState(status="done", done=1.0, message="Done", result=result))
    except Exception as error:
        record_state(place, JobState(status="failed", message=explain_failure(error)))


if __name__ == "__main__":
    tune_process()
    if "--rehearse" in sys.argv:
        from .rehearsal import rehearse_study

        rehearse_study()
    if order := sys.stdin.buffer.read():
        work(Path(order.decode()))
