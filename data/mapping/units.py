"""Clinical quantities that are recorded in more than one unit, and the factors between those units."""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from ..roles import words_of


@dataclass(frozen=True)
class Conversion:
    """`factor` multiplies, and then `offset` is added. The units are named where they are known."""

    factor: float
    offset: float = 0.0
    source: str | None = None
    target: str | None = None

    def __str__(self) -> str:
        units = f" ({self.source} to {self.target})" if self.source else ""
        return f"multiplying by {self.factor:.6g}{f' and adding {self.offset:.6g}' if self.offset else ''}{units}"

    def typed(self) -> str:
        """As `--convert` takes it."""
        return f"{self.factor:.6g}{f',{self.offset:.6g}' if self.offset else ''}"


@dataclass(frozen=True)
class Quantity:
    """`units` says how many of each make one of the first, in which `typical` is a usual value. `spread` is how far
    the medians of real cohorts lie from it."""

    words: tuple[str, ...]
    typical: float
    units: dict[str, float]
    spread: Literal["narrow", "usual", "wide"] = "usual"

    def likely_unit(self, median: float) -> str:
        distance = {
            unit: abs(math.log(max(median, 1e-12) / (self.typical * size))) for unit, size in self.units.items()
        }
        return min(distance, key=distance.__getitem__)

    def conversion(self, source: str, target: str) -> Conversion:
        if {source, target} == {"°C", "°F"}:
            return (
                Conversion(1.8, 32, source, target) if source == "°C" else Conversion(5 / 9, -160 / 9, source, target)
            )
        return Conversion(self.units[target] / self.units[source], 0, source, target)

    def unit_in(self, text: str) -> str | None:
        """The unit that a text such as 'Creatinine (umol/l)' ends with."""
        named = [unit for unit in self.units if _unit_key(text).endswith(_unit_key(unit))]
        apart = [u for u in named if len(_unit_key(u)) > 2 or _unit_key(words_of(text)[-1]) == _unit_key(u)]
        return max(apart, key=len, default=None)


# The factors follow from molar masses (creatinine 113.12, glucose 180.16, cholesterol 386.65 g/mol, and so on).
QUANTITIES = (
    Quantity(("creatinine", "creat", "crea", "cr", "scr", "kreatinin"), 1.0, {"mg/dL": 1, "µmol/L": 88.4}),
    Quantity(("bilirubin", "bili", "tbil"), 0.9, {"mg/dL": 1, "µmol/L": 17.1}),
    Quantity(("glucose", "glu", "gluc", "fpg"), 110, {"mg/dL": 1, "mmol/L": 1 / 18.016}),
    Quantity(("hdl",), 50, {"mg/dL": 1, "mmol/L": 1 / 38.67}),
    Quantity(("cholesterol", "chol", "ldl", "tc"), 170, {"mg/dL": 1, "mmol/L": 1 / 38.67}),
    Quantity(("triglycerides", "triglyceride", "trig", "tg"), 130, {"mg/dL": 1, "mmol/L": 1 / 88.57}),
    Quantity(("bun", "urea"), 18, {"mg/dL": 1, "mmol/L": 1 / 2.801}),
    Quantity(("urate", "uric"), 5.5, {"mg/dL": 1, "µmol/L": 59.48}),
    Quantity(("calcium",), 9.3, {"mg/dL": 1, "mmol/L": 1 / 4.008}, "narrow"),
    Quantity(("albumin", "alb"), 3.7, {"g/dL": 1, "g/L": 10}),
    Quantity(("haemoglobin", "hemoglobin", "hgb", "hb"), 12, {"g/dL": 1, "g/L": 10, "mmol/L": 0.6206}),
    Quantity(("crp",), 10, {"mg/L": 1, "mg/dL": 0.1}, "wide"),
    Quantity(("lactate",), 1.8, {"mmol/L": 1, "mg/dL": 9.008}),
    Quantity(("platelets", "platelet", "plt"), 230, {"10^9/L": 1, "/µL": 1000}),
    Quantity(("wbc", "leukocytes"), 8, {"10^9/L": 1, "/µL": 1000}),
    Quantity(("pao2", "po2"), 85, {"mmHg": 1, "kPa": 0.1333}),
    Quantity(("paco2", "pco2"), 40, {"mmHg": 1, "kPa": 0.1333}),
    Quantity(("fio2", "spo2", "lvef", "haematocrit", "hematocrit", "hct"), 50, {"%": 1, "fraction": 0.01}),
    Quantity(("temperature", "temp"), 37, {"°C": 1, "°F": 2.66}),
    Quantity(("weight",), 78, {"kg": 1, "lb": 2.20462, "g": 1000}, "narrow"),
    Quantity(("height",), 168, {"cm": 1, "m": 0.01, "in": 1 / 2.54}, "narrow"),
    Quantity(("age",), 45, {"years": 1, "months": 12, "days": 365.25}, "wide"),
    Quantity(("bmi",), 27, {"kg/m2": 1}),
    Quantity(("sbp", "dbp", "bp", "meanbp", "systolic", "diastolic"), 110, {"mmHg": 1}),
    Quantity(("sodium", "sod"), 139, {"mmol/L": 1}),
    Quantity(("potassium",), 4.2, {"mmol/L": 1}),
    Quantity(("pulse", "heartrate"), 85, {"/min": 1}),
    Quantity(("ph",), 7.4, {"pH": 1}),
)
POWERS_OF_TEN = tuple(Conversion(factor) for factor in (0.1, 10, 0.01, 100, 0.001, 1000))
_OTHER_QUANTITY = {"ratio", "clearance", "log", "ln", "z", "change", "delta", "score", "urine", "urinary"}


def _unit_key(text: str) -> str:
    return re.sub(r"[^a-z0-9%]", "", unicodedata.normalize("NFKC", text).casefold().replace("μ", "u"))


def quantity_of(*names: str | None) -> Quantity | None:
    """What a column's name or label says that it measures."""
    words = {word for name in names for word in words_of(name or "")}
    return None if words & _OTHER_QUANTITY else next((q for q in QUANTITIES if words.intersection(q.words)), None)


def conversions_for(quantity: Quantity | None, median: float) -> list[Conversion]:
    """What could lie between a column and a model: the quantity's other units, and then a slipped decimal point,
    unless the column is just where that quantity should be."""
    if quantity is None:
        return list(POWERS_OF_TEN)
    unit = quantity.likely_unit(median)
    known = [quantity.conversion(unit, other) for other in quantity.units if other != unit]
    usual = 1 / 3 < median / (quantity.typical * quantity.units[unit]) < 3
    # Ten times too much is easily taken for months, so that possibility stays in.
    near = [p for p in POWERS_OF_TEN if unit == "months" and p.factor == 0.1]
    return [*known, *(near if usual and quantity.words != ("crp",) else POWERS_OF_TEN)]
