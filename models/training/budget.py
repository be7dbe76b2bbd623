"""How much work a recipe may do. A count here is a ceiling on the one that the recipe asks for."""

from dataclasses import dataclass, replace
from typing import Literal

BudgetName = Literal["quick", "default", "paper"]
_NO_LIMIT = 10**9


@dataclass(frozen=True)
class Budget:
    """`folds` compare the candidates; `inner_folds` and `repeats` steer selection and tuning. Candidates are compared
    on at most `search_rows` rows, and the winner is fitted on at most `final_rows`. `strengths` is the length of a
    penalty's path."""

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


_QUICK = Budget(
    folds=3,
    inner_folds=2,
    repeats=1,
    trials=2,
    bootstraps=3,
    trees=25,
    rounds=40,
    strengths=12,
    search_rows=5_000,
    final_rows=200_000,
)
_DEFAULT = Budget(
    folds=10,
    inner_folds=5,
    repeats=2,
    trials=16,
    bootstraps=100,
    trees=100,
    rounds=300,
    strengths=40,
    search_rows=20_000,
    final_rows=1_000_000,
)
_LIGHT = replace(_DEFAULT, inner_folds=3, repeats=1, trials=5, bootstraps=5, trees=50, rounds=120, strengths=25)
_PAPER = Budget(
    folds=_NO_LIMIT,
    inner_folds=_NO_LIMIT,
    repeats=_NO_LIMIT,
    trials=100,
    bootstraps=_NO_LIMIT,
    trees=500,
    rounds=2_000,
    strengths=100,
    search_rows=_NO_LIMIT,
    final_rows=_NO_LIMIT,
)
BUDGETS: dict[BudgetName, Budget] = {
    "quick": _QUICK,
    "default": replace(_DEFAULT, lighter=_LIGHT),
    "paper": replace(_PAPER, lighter=_DEFAULT),
}
