"""Pools the results.json files of hospitals that cannot share patient rows."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic_core import to_jsonable_python

from ...data.durations import Duration, TimeUnit
from ...data.errors import InputError
from ...validation.estimate import Estimate
from ...validation.outcome import Kind
from ..results import Address
from .sites import POOLED, SitePool, SiteValues, pool_sites

LARGEST_FILE = 100_000_000
MOST_FILES = 200


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class _Value(_Part):
    metric: str
    model: str | None
    horizon: float | None = Field(gt=0)
    group: str | None
    at: float | str | None
    estimate: float | None
    lower: float | None
    upper: float | None
    reason: str | None
    method: str | None = None
    standard_error: float | None = Field(default=None, ge=0)


class _Model(_Part):
    name: str
    title: str | None = None
    digest: str


class _Hashes(_Part):
    data: str


class _Content(_Part):
    format: int = Field(ge=1, le=1)
    outcome: Kind
    time_unit: TimeUnit | None
    models: list[_Model] = Field(min_length=1)
    hashes: _Hashes
    values: list[_Value]
    caveats: list[str] = []


@dataclass(frozen=True)
class SiteFile:
    name: str
    digest: str
    content: _Content

    def horizons(self) -> list[Duration | None]:
        times = dict.fromkeys(value.horizon for value in self.content.values if value.metric == "auc")
        return [self._duration(time) for time in times]

    def values(self, horizon: Duration | None) -> SiteValues:
        """The whole cohort's values for the model under review."""
        return {
            (v.metric, v.at): Estimate(v.estimate, v.lower, v.upper, v.method, v.reason, v.standard_error)
            for v in self.content.values
            if v.group is None and v.model in (None, self.content.models[0].name)
            if _same(self._duration(v.horizon), horizon)
        }

    def _duration(self, time: float | None) -> Duration | None:
        return None if time is None else Duration(time, self.content.time_unit or "days")


@dataclass(frozen=True)
class PooledFiles:
    """Horizons are in the first file's unit of time."""

    files: list[SiteFile]
    pools: list[SitePool]

    @property
    def model(self) -> _Model:
        return self.files[0].content.models[0]

    @property
    def time_unit(self) -> TimeUnit | None:
        return self.files[0].content.time_unit

    def to_json(self) -> str:
        values: dict[Address, Estimate] = {}
        for pool in self.pools:
            for place, name in enumerate(pool.names):
                for metric, counts in (("n", pool.patients), ("events", pool.events)):
                    values[Address(metric, None, pool.horizon, f"site={name}")] = counts[place]
                for m in pool.measures:
                    values[Address(m.metric, self.model.name, pool.horizon, f"site={name}", m.at)] = m.by_site[place]
            values |= pool.values(self.model.name)
        rows = [
            {**address._asdict(), "estimate": e.value, "lower": e.lower, "upper": e.upper, "reason": e.reason}
            for address, e in values.items()
        ]
        about = {"format": 1, "outcome": self.files[0].content.outcome, "time_unit": self.time_unit}
        content = {**about, "files": {file.name: file.digest for file in self.files}, "values": rows, "findings": []}
        return json.dumps(to_jsonable_python({**content, "sites": {"pools": self.pools}}), ensure_ascii=False)


def site_name(path: Path) -> str:
    """The file's name, or its folder's if it still has the name that every run gives it."""
    return path.resolve().parent.name if path.stem == "results" else path.stem


def read_site_path(name: str, path: Path) -> SiteFile:
    if not path.is_file():
        raise InputError(f"The file '{path}' does not exist. Give each site's results.json, or the folder that has it.")
    with path.open("rb") as file:
        return read_site_file(name, file.read(LARGEST_FILE + 1))


def read_site_file(name: str, content: bytes) -> SiteFile:
    if len(content) > LARGEST_FILE:
        raise InputError(f"The file of '{name}' is over {LARGEST_FILE // 10**6} MB, too large to be a results.json.")
    try:
        found = _Content.model_validate_json(content.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError:
        raise InputError(
            f"The file of '{name}' is not the results.json of one validation. Give it as 'cohortlens validate' wrote "
            "it; results that are already pooled cannot be pooled again."
        ) from None
    if not any(value.metric == "auc" and value.group is None for value in found.values):
        raise InputError(f"The file of '{name}' has no results for a whole cohort. Give that of a validation.")
    return SiteFile(name, hashlib.sha256(content).hexdigest(), found)


def pool_files(files: Sequence[SiteFile], *, same_model: bool = False) -> PooledFiles:
    """Pool at each horizon that all sites share. `same_model` vouches for models whose hashes differ."""
    if not 2 <= len(files) <= MOST_FILES:
        raise InputError(f"Pooling needs the results of 2 to {MOST_FILES} sites, and there are {len(files)}.")
    for place, file in enumerate(files):
        if not file.name.strip() or file.name == POOLED:
            raise InputError(f"A site's name cannot be empty or '{POOLED}'. Give each a name of its own.")
        for earlier in files[:place]:
            _require_poolable(earlier, file, same_model)
    shared = [h for h in files[0].horizons() if all(any(_same(h, own) for own in f.horizons()) for f in files)]
    if not shared:
        each = "; ".join(f"'{file.name}' has {', '.join(map(str, file.horizons()))}" for file in files[:6])
        raise InputError(f"The sites share no horizon: {each}. Run each with the same --horizon.")
    pools = [pool_sites({file.name: file.values(h) for file in files}, h.amount if h else None) for h in shared]
    return PooledFiles(list(files), pools)


def _require_poolable(first: SiteFile, second: SiteFile, same_model: bool) -> None:
    a, b, both = first.content, second.content, f"'{first.name}' and '{second.name}'"
    if a.hashes.data == b.hashes.data:
        raise InputError(f"{both} are results for the same cohort, which would count twice. Leave one out.")
    if first.name == second.name:
        raise InputError(f"Two sites are called '{first.name}'. Give each a name of its own (--name).")
    if a.outcome != b.outcome:
        raise InputError(f"{both} have different kinds of outcome ({a.outcome}, {b.outcome}). Run one study at all.")
    if a.models[0].digest != b.models[0].digest and not same_model:
        raise InputError(
            f"{both} judged different models ('{a.models[0].name}', '{b.models[0].name}'). If it is one model in "
            "differently named columns or files, say so (--same-model)."
        )


def _same(first: Duration | None, second: Duration | None) -> bool:
    return first.matches(second) if first and second else first is second
