"""How a study names a cohort or model: by file, or by a reference with a prefix."""

from pathlib import Path

from ..study.study import FILE_SETTINGS, Study

STORED, EXAMPLE = "store:", "example:"


def with_absolute_paths(study: Study) -> Study:
    """The study with its files named in full, so that a saved copy reruns from any folder."""

    def full(source: str) -> str:
        return str(Path(source).resolve()) if Path(source).is_file() else source

    models = tuple(m.model_copy(update={"source": full(m.source)}) if m.kind == "model" else m for m in study.models)
    files = {key: full(source) for key, source in study if key in FILE_SETTINGS and source}
    return study.model_copy(update={**files, "models": models})
