"""How the file is read and its columns are mapped."""

from typing import Annotated, Any

from ....data.errors import InputError
from ..settings import Settings, option

Several = list[str] | None


def options(
    sheet: Annotated[str | None, option("--sheet", "NAME", "The workbook's sheet.")] = None,
    encoding: Annotated[str | None, option("--encoding", "NAME", "Such as cp1252, gbk or shift-jis.")] = None,
    separator: Annotated[str | None, option("--separator", "SEP", "comma, semicolon, tab, bar or space.")] = None,
    decimal: Annotated[str | None, option("--decimal", "MARK", "point or comma.")] = None,
    date_order: Annotated[str | None, option("--date-order", "ORDER", "day-first or month-first.")] = None,
    header_row: Annotated[int | None, option("--header-row", "N", "The row with the column names.")] = None,
    mapped: Annotated[Several, option("--map", "INPUT=COL", "The column for a model's input.")] = None,
    recodings: Annotated[Several, option("--recode", "COL:OLD=NEW,...", "Other spellings of levels.")] = None,
    conversions: Annotated[Several, option("--convert", "COL=FACTOR[,OFFSET]", "Converts a unit.")] = None,
    missing_codes: Annotated[Several, option("--missing-code", "COL=V,...", "Values that mean unknown.")] = None,
    limits: Annotated[Several, option("--beyond-limit", "COL=RULE", "For '<0.5': limit, half or missing.")] = None,
    valid_ranges: Annotated[Several, option("--valid", "COL=LOW,HIGH", "Other values are set to missing.")] = None,
    derived: Annotated[Several, option("--derive", "NAME=FORMULA", "A new column.")] = None,
    bands: Annotated[Several, option("--bands", "NAME=COL:CUT,...", "A new column of bands.")] = None,
    overrides: Annotated[Several, option("--override", "CODE[:COL]=REASON", "Goes on despite a stop.")] = None,
) -> Settings:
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
    return {
        "sheet": sheet,
        "encoding": encoding,
        "separator": "tab" if separator == "\\t" else separator,
        "decimal": decimal,
        "date_order": date_order,
        "header_row": header_row,
        "mapping": mapping,
        "derived": dict(_pairs(derived, "--derive", "bmi=weight/height**2")),
        "bands": {name: _bands(text) for name, text in _pairs(bands, "--bands", "age_group=age:65,80")},
        "overrides": dict(_pairs(overrides, "--override", "unit_mismatch:age=Checked with the laboratory")),
    }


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
