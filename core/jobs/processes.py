"""The processes that do jobs. A server keeps one spare, with its libraries loaded, for whichever job comes next."""

import gc
import subprocess
import sys
import threading
from functools import cache
from pathlib import Path

import psutil

_spare: list[psutil.Popen] = []
_turn = threading.Lock()
_serving = threading.Event()


@cache
def get_ready() -> None:
    """For a server, once its first page is out: load what checks and jobs need while the user finds their file."""
    _serving.set()
    _keep_a_spare()
    threading.Thread(target=_load_libraries, daemon=True).start()


def _load_libraries() -> None:
    """Streamlit collects garbage after every click, which takes 0.2 s unless the libraries' objects are set aside."""
    from .rehearsal import rehearse_checks

    rehearse_checks()
    gc.collect()
    gc.freeze()


def hand_over(place: Path) -> psutil.Popen:
    """Have a process do the job in this folder."""
    with _turn:
        spare = _spare.pop() if _spare else None
    process = spare if spare and spare.poll() is None else _worker()
    with process.stdin as order:
        order.write(str(place).encode())
    threading.Thread(target=_replace_when_done, args=(process,), daemon=True).start()
    return process


def _replace_when_done(process: psutil.Popen) -> None:
    """Not sooner, since the job has use for every core."""
    process.wait()
    if _serving.is_set():
        _keep_a_spare()


def _keep_a_spare() -> None:
    with _turn:
        if not _spare:
            _spare.append(_worker("--rehearse"))


def _worker(*flags: str) -> psutil.Popen:
    command = [sys.executable, "-P", "-m", f"{__package__}.worker", *flags]
    return psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
