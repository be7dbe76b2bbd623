"""Saves a prepared run over and over in child processes: all at once, while being killed, or with no room to write.

Run as a program, so that the children are forked from a process without threads. Prints what happened as JSON.
"""

import json
import multiprocessing
import pickle
import random
import sys
import time
import uuid
from pathlib import Path
from types import SimpleNamespace

import pandas as pd

from cohortlens.core.failures import explain_failure
from cohortlens.core.sharing.access import Person, acting_as
from cohortlens.core.store import audit
from cohortlens.core.store.drafts import load_draft, save_draft
from cohortlens.core.store.runs import save_run
from cohortlens.data.cohort import Cohort

PROCESSES = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")


def save(prepared, size=20_000):
    results, document = pickle.loads(prepared)
    cohort = Cohort.of("made", pd.DataFrame({"value": [random.SystemRandom().random()]}))
    files = {"report.pdf": uuid.uuid4().bytes * (size // 16), "results.json": b"{}", "tables/a.csv": b"a"}
    return save_run(SimpleNamespace(results=results, cohort=cohort, document=document, files=files))


def keep_saving(prepared, pipe):
    pipe.send("started")
    while True:
        pipe.send(save(prepared))


def work_as(name, prepared, pipe):
    with acting_as(Person(name, ("analyst",))):
        for turn in range(2):
            save_draft(name, {"title": f"{name} {turn}"})
            pipe.send(save(prepared))
            seen = [load_draft(f"user{other}") for other in range(8)]
            assert [draft for draft in seen if draft] == [{"title": f"{name} {turn}"}]


def save_within(limit, size, prepared, pipe):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    try:
        pipe.send(save(prepared, size))
    except Exception as error:
        pipe.send(explain_failure(error))


def start(target, *arguments):
    ours, theirs = PROCESSES.Pipe(duplex=False)
    child = PROCESSES.Process(target=target, args=(*arguments, theirs))
    child.start()
    theirs.close()
    return child, ours


def finish(child, pipe):
    child.join()
    said = []
    try:
        while True:
            said.append(pipe.recv())
    except (EOFError, OSError):
        return said


def together(prepared):
    children = [start(work_as, f"user{number}", prepared) for number in range(8)]
    return [[finish(child, pipe), child.exitcode] for child, pipe in children]


def kills(prepared):
    began = time.perf_counter()
    audit.record("change", "timing")
    saved = [save(prepared)]
    # Spread over a whole save and beyond, however fast the machine is.
    span, moments = 1.2 * (time.perf_counter() - began), random.Random(1)
    for _ in range(50):
        child, pipe = start(keep_saving, prepared)
        pipe.recv()
        time.sleep(moments.uniform(0, span))
        child.kill()
        saved += finish(child, pipe)
    return saved


def full_disk(prepared):
    limits = [(0, 16), (500, 16), (2_000, 16), (5_000, 16), (12_000, 16), (300_000, 900_000), (100_000, 16)]
    return [finish(*start(save_within, limit, size, prepared))[0] for limit, size in limits]


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]).read_bytes())))
