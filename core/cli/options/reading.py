"""How the file is read and its columns are mapped."""

from typing import Annotated

from ...study.typed_shaping import Several, parse_bands, parse_derived, parse_mapping, parse_overrides
from ..settings import Settings, option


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
    mapping = parse_mapping(
        mapped=mapped,
        recodings=recodings,
        conversions=conversions,
        missing_codes=missing_codes,
        limits=limits,
        valid_ranges=valid_ranges,
    )
    return {
        "sheet": sheet,
        "encoding": encoding,
        "separator": "tab" if separator == "\\t" else separator,
        "decimal": decimal,
        "date_order": date_order,
        "header_row": header_row,
        "mapping": mapping,
        "derived": parse_derived(derived),
        "bands": parse_bands(bands),
        "overrides": parse_overrides(overrides),
    }
