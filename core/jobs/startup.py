"""Settings for a process of our own. The Python API leaves its host's alone."""

import atexit
import gc


def tune_process() -> None:
    """Importing the scientific libraries makes millions of lasting objects, and the collector's default of looking
    them over every 700 allocations, and once more at exit, costs about a second."""
    gc.set_threshold(100_000, 20, 100)
    atexit.register(gc.freeze)
