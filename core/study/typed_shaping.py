"""Reads rules for columns as people type them, in an option or a form, into the settings of a study."""

from typing import Any

from ...data.errors import InputError

Several = list[str] | None


def parse_mapping(
    *,
    mapped: Several = None,
    recodings: Several = None,
    conversions: Several = None,
    missing_codes: Several = None,
    limits: Several = None,
    valid_ranges: Several = None,
) -> dict[str, dict[str, Any]]:
    mapping: dict[str, dict[str, Any]] = {}
    for name, source in _pairs(mapped, "--map", "creatinine=Creat"):
        mapping.setdefault(name, {})["source"] = source
    for name, text in _pairs(recodings, "--recode", "sex:1=M,2=F", ":"):
        pairs = _pairs(text.split(","), "--recode", "sex:1=M,2=F", last=True)
        mapping.setdefault(name, {}).setdefault("levels", {}).update(pairs)
    for name, text in _pairs(conversions, "--convert", "creatinine=1/88.4"):
        mapping.setdefault(name, {}).update(_conversion(text))
    for name, text in _pairs(missing_codes, "--missing-code", "age=999"):
        mapping.setdefault(name, {}).setdefault("missing_codes", []).extend(_items(text))
    for name, rule in _pairs(limits, "--beyond-limit", "crp=half"):
        mapping.setdefault(name, {})["beyond_limit"] = rule
    for name, text in _pairs(valid_ranges, "--valid", "age=18,110"):
        if len(ends := _items(text)) != 2:
            raise InputError(f"--valid '{name}={text}' needs two ends, like age=18,110. One may be left empty.")
        mapping.setdefault(name, {}).update(lowest=ends[0] or None, highest=ends[1] or None)
    return mapping


def parse_derived(texts: Several) -> dict[str, str]:
    return dict(_pairs(texts, "--derive", "bmi=weight/height**2"))


def parse_bands(texts: Several) -> dict[str, dict[str, Any]]:
    return {name: _bands(text) for name, text in _pairs(texts, "--bands", "age_group=age:65,80")}


def parse_overrides(texts: Several) -> dict[str, str]:
    return dict(_pairs(texts, "--override", "unit_mismatch:age=Checked with the laboratory"))


def _pairs(texts: Several, name: str, example: str, mark: str = "=", *, last: bool = False) -> list[tuple[str, str]]:
    pairs = [(text.rpartition if last else text.partition)(mark) for text in texts or []]
    for parts in pairs:
        if not all(part.strip() for part in parts):
            raise InputError(f"{name} '{''.join(parts)}' is incomplete. Write it like {name} \"{example}\".")
    return [(left.strip(), right.strip()) for left, _, right in pairs]


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _conversion(text: str) -> dict[str, float]:
    factor, _, offset = text.partition(",")
    above, _, below = factor.partition("/")
    try:
        # Without a point or a sign, 88,4 is more likely a decimal comma than a factor and an offset.
        if offset.isdigit() and factor.rpartition("/")[2].isdigit():
            raise ValueError
        return {"factor": float(above or 1) / float(below or 1), "offset": float(offset or 0)}
    except (ValueError, ZeroDivisionError):
        raise InputError(f"--convert cannot use '{text}'. Write a factor like 0.1 or 1/88.4, or 1.8,+32.") from None


def _bands(text: str) -> dict[str, Any]:
    source, cuts = _pairs([text], "--bands", "age_group=age:65,80", ":", last=True)[0]
    return {"source": source, "cuts": _items(cuts)}
