"""Charts that follow single patients through the landmarks. They are for the screen alone."""

import numpy as np
import pandas as pd

from ...models.explanation.explain import explain
from ...validation.estimate import Z
from ..explanations.blocks import MOST_LINES, unit_of
from ..explanations.patient_charts import contribution_blocks, contribution_lines
from ..explanations.sample import background_of, explained_times
from ..prediction.labels import input_label, label_with_unit
from ..report.document import Axis, Block, Chart, Figure, Series
from ..report.parts.wording import plain
from .analysis import ENDINGS
from .document import ending_names, prediction_axis
from .tracking import Tracking

MOST_LISTED, MOST_DRAWN, MOST_EXPLAINED_STEPS = 1_000, 40, 60
_BUDGET = 500_000


def _names(tracking: Tracking) -> list[str]:
    names = ending_names(tracking.study.outcome_label or "the event")
    return [names[ending] for ending in ENDINGS]


def patient_choices(tracking: Tracking) -> dict[int, str]:
    """Some patients, by number, each with their identifier and outcome. Those whose prediction rose highest lead."""
    peaks = pd.Series(tracking.predictions[:, tracking.lead]).groupby(tracking.table.outcome.patient).max()
    outcome, names, unit = tracking.history.outcome, _names(tracking), tracking.study.time_unit
    return {
        patient: f"{tracking.records.identifiers[patient]} · {names[outcome.status[patient]]} at "
        f"{plain(float(outcome.time[patient]))} {unit}"
        for patient in peaks.sort_values(ascending=False, kind="stable").index[:MOST_LISTED].tolist()
    }


def _y_axis(tracking: Tracking) -> Axis:
    window = tracking.windows[tracking.lead]
    axis = prediction_axis(window, is_risk=tracking.is_risk, rules=tracking.thresholds[:1])
    top = max([float(tracking.shown.max()), *axis.rules])
    return axis.model_copy(update={"range": (0, 1.05 * top)}) if tracking.is_risk else axis


def _threshold_note(tracking: Tracking) -> str:
    return " The level line is the threshold for an alert." if tracking.thresholds else ""


def outcome_figure(tracking: Tracking) -> Figure:
    """A panel for each outcome, with a line for each of some patients and the median of all who are still followed."""
    table, values, charts = tracking.table, tracking.shown, []
    for status in (1, 2, 0):
        group = np.flatnonzero(table.outcome.status == status)
        if not len(patients := np.unique(table.outcome.patient[group])):
            continue
        x: list[float | None] = []
        y: list[float | None] = []
        for patient in np.random.default_rng(tracking.study.seed).permutation(patients)[:MOST_DRAWN]:
            rows = group[table.outcome.patient[group] == patient]
            x += [*table.landmark[rows].tolist(), None]
            y += [*values[rows].round(4).tolist(), None]
        medians = pd.Series(values[group]).groupby(table.landmark[group]).median()
        median = Series(label="Median of those still followed", x=medians.index.tolist(), y=[*medians])
        title = f"{_names(tracking)[status]} ({len(patients):,})"
        time = Axis(label=f"Time ({tracking.study.time_unit})")
        charts.append(Chart(title=title, x=time, y=_y_axis(tracking), series=[Series(x=x, y=y, colour=None), median]))
    caption = f"Each grey line is a patient; up to {MOST_DRAWN} are drawn in a panel.{_threshold_note(tracking)}"
    return Figure(charts=charts, caption=caption)


class Trajectory:
    """One patient's landmarks, explained against all patients' unless the predictions came stored."""

    def __init__(self, tracking: Tracking, patient: int) -> None:
        self.tracking, self.patient, self.model = tracking, patient, tracking.candidate.model
        table = tracking.table
        self.rows = np.flatnonzero(table.outcome.patient == patient)
        self.steps = self.rows[np.unique(np.linspace(0, len(self.rows) - 1, MOST_EXPLAINED_STEPS).round().astype(int))]
        self.landmarks: list[float] = table.landmark[self.steps].tolist()
        times, self.lead = explained_times(self.model, [tracking.windows[tracking.lead]])
        self.explanation = None
        if self.model.recomputable:
            background = background_of(self.model, table.inputs, times, tracking.study.seed)
            steps = table.inputs.iloc[self.steps]
            self.explanation = explain(self.model, steps, background=background, times=times, budget=_BUDGET)

    @property
    def ranking(self) -> list[str]:
        """The inputs, beginning with the one that moves this patient's prediction most."""
        if (found := self.explanation) is None:
            return []
        return [found.variables[at] for at in np.argsort(-found.importance[:, self.lead], kind="stable")]

    def _time_axis(self) -> Axis:
        end = float(self.tracking.history.outcome.time[self.patient])
        return Axis(label=f"Time ({self.tracking.study.time_unit})", range=(-0.03 * end, 1.03 * end), rules=[end])

    def risk_figure(self) -> Figure:
        tracking, found = self.tracking, self.explanation
        x, y = tracking.table.landmark[self.rows].tolist(), tracking.shown[self.rows].tolist()
        series = [Series(x=x, y=y), Series(kind="points", x=x, y=y)]
        charts = [Chart(title="Prediction at each landmark", x=self._time_axis(), y=_y_axis(tracking), series=series)]
        if found is not None:
            factor, unit = unit_of(found.scale)
            margins = None if found.standard_errors is None else Z * factor * found.standard_errors[:, :, self.lead].T
            labels = [input_label(self.model, name) for name in found.variables]
            places = [found.variables.index(name) for name in self.ranking[:MOST_LINES]]
            values = factor * found.values[:, :, self.lead].T
            lines = contribution_lines([*self.landmarks], values, margins, labels, places)
            y_axis = Axis(label=unit.capitalize(), rules=[0])
            charts.append(Chart(title="Contributions at each landmark", x=self._time_axis(), y=y_axis, series=lines))
        caption = "A landmark is a time at which a prediction is made. The upright line marks the end of follow-up."
        caption += _threshold_note(tracking)
        if found is not None:
            caption += " A contribution is how far one input moves the prediction from the average."
        return Figure(charts=charts, caption=caption)

    def measurement_figures(self, names: list[str]) -> list[Figure]:
        """Dots are measurements, and the line is the value that the model was given."""
        charts = [self._measurement_chart(name) for name in names]
        return [Figure(charts=charts[start : start + 3], compact=True) for start in range(0, len(charts), 3)]

    def _measurement_chart(self, name: str) -> Chart:
        history, table, levels = self.tracking.history, self.tracking.table, self.model.inputs[name].levels
        own, series = np.flatnonzero(history.patient == self.patient), []
        for kind, label, times, column in (
            ("step", "Used", table.landmark[self.rows], table.inputs[name].iloc[self.rows]),
            ("points", "Measured", history.measured_at[own], history.values[name].iloc[own]),
        ):
            known = column.notna().to_numpy()
            y = (column.cat.codes if levels else column).to_numpy(dtype=float)[known]
            series.append(Series.model_validate({"kind": kind, "label": label, "x": times[known], "y": y}))
        return Chart(
            title=label_with_unit(self.model, name), x=self._time_axis(), y=Axis(names=list(levels)), series=series
        )

    def step_blocks(self, step: int) -> list[Block]:
        """SurvSHAP(t) over the window that starts at one of `landmarks`."""
        if self.explanation is None:
            return []
        values = self.tracking.table.inputs.iloc[self.steps[step]]
        others = "a representative sample of all predictions"
        return contribution_blocks(self.model, self.explanation, values, row=step, lead=self.lead, compared_with=others)
