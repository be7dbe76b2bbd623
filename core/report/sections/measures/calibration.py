"""Are the model's risks right?"""

from collections.abc import Iterator

from ....results import Results
from ...answers.questions import calibration
from ...building import SectionPlan
from ...document import Block, Paragraph
from ...parts.charts import calibration_chart, in_pairs
from ...parts.tables import measures_table

_MEASURES = ("observed_risk", "expected_risk", "oe_ratio", "calibration_intercept", "calibration_slope")
_ERRORS = ("ici", "e50", "e90", "brier", "brier_scaled")


def _calibration(results: Results) -> Iterator[Block]:
    if not any(model.risk_at for model in results.models):
        return
    answer = calibration(results)
    yield Paragraph(text=f"{answer.question} {answer.answer}", style="answer")
    charts = [chart for horizon in results.horizons if (chart := calibration_chart(results, horizon))]
    caption = (
        "Where the calibration curve lies above the diagonal, the risks are too low; below it, too high. Band and bars "
        "are 95% limits."
    )
    yield from in_pairs(charts, caption)
    yield from measures_table(results, _MEASURES + _ERRORS, "Calibration and overall accuracy")


SECTION = SectionPlan("calibration", 40, "Calibration", ("23a",), _calibration)
