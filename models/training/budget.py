"""How much work a recipe may do. A count here is a ceiling on the one that the recipe asks for."""

from dataclasses import dataclass, replace
from typing import Literal

BudgetName = Literal["quick", "default", "paper"]


@dataclass(frozen=True)
class Budget:
    """`folds` compare the candidates; `inner_folds` and `repeats` steer selection and tuning. Candidates are compared
    on at most `search_rows` rows, and the winner is fitted on at most `final_rows`."""

    folds: int
    inner_folds: int
    repeats: int
    trials: int
    bootstraps: int
    trees: int
    rounds: int
    strengths: int
    search_rows: int
    final_rows: int
    lighter: "Budget | None" = None

    @property
    def within_folds(self) -> "Budget":
        """The whole recipe is repeated in every fold, with these smaller counts."""
        return self.lighter or self


_QUICK = Budget(3, 2, 1, 2, 3, 25, 40, 12, 5_000, 200_000)
_LIGHT = Budget(10, 3, 1, 5, 5, 50, 120, 25, 20_000, 1_000_000)
_DEFAULT = replace(_LIGHT, inner_folds=5, repeats=2, trials=16, bootstraps=100, trees=100, rounds=300, strengths=40)
BUDGETS: dict[BudgetName, Budget] = {
    "quick": _QUICK,
    "default": replace(_DEFAULT, lighter=_LIGHT),
    "paper": Budget(100, 100, 100, 100, 10_000, 500, 2_000, 100, 10**9, 10**9, _DEFAULT),
}
