"""What each metric is called, how it is printed, and what it means in one sentence."""

from dataclasses import dataclass
from typing import Literal

Style = Literal["count", "percent", "number", "fine"]


@dataclass(frozen=True)
class Metric:
    label: str
    style: Style
    meaning: str


METRICS = {
    "n": Metric("Patients", "count", "The number analysed."),
    "events": Metric("Events", "count", "Patients who had the event by the horizon."),
    "observed_risk": Metric("Observed risk", "percent", "The share who had the event, allowing for lost patients."),
    "expected_risk": Metric("Mean predicted risk", "percent", "The share that the model expected to have the event."),
    "auc": Metric("AUC", "fine", "How often a patient with the event outranks one without; 0.5 is a coin toss."),
    "c_harrell": Metric("Harrell's C", "fine", "How often the patient whose event came first was ranked higher."),
    "c_uno": Metric("Uno's C", "fine", "Harrell's C, corrected so that it does not depend on who was lost."),
    "oe_ratio": Metric("O/E ratio", "number", "Observed over predicted risk; above 1, the risks are too low."),
    "calibration_intercept": Metric("Calibration intercept", "number", "0 is ideal; above 0, the risks are too low."),
    "calibration_slope": Metric("Calibration slope", "number", "1 is ideal; below 1, the risks are too extreme."),
    "ici": Metric("Mean error (ICI)", "percent", "The average distance between predicted and observed risk."),
    "e50": Metric("Median error (E50)", "percent", "Half of the patients have a smaller error than this."),
    "e90": Metric("Large error (E90)", "percent", "Nine in ten patients have a smaller error than this."),
    "brier": Metric("Brier score", "fine", "The mean squared error of the risks; lower is better."),
    "brier_scaled": Metric("Scaled Brier score", "percent", "The gain over giving everyone the same risk; 0% is none."),
    "net_benefit": Metric("Net benefit", "fine", "Events found per patient, after a charge for each false alarm."),
    "net_benefit_all": Metric("Net benefit of flagging all", "fine", "The same if everyone were flagged."),
    "net_benefit_gain": Metric(
        "Net benefit gained", "fine", "What the model adds to the better of flagging everyone and no one."
    ),
    "flag_rate": Metric("Flagged (workload)", "percent", "The share of patients who reach the threshold."),
    "sensitivity": Metric("Sensitivity", "percent", "The share of those with the event who are flagged."),
    "specificity": Metric("Specificity", "percent", "The share of those without the event who are not flagged."),
    "ppv": Metric("PPV", "percent", "The share of the flagged who have the event."),
    "npv": Metric("NPV", "percent", "The share of those not flagged who stay free of the event."),
    "false_positive_rate": Metric("False alarms", "percent", "The share of those without the event who are flagged."),
    "auc_mean": Metric("Mean AUC", "fine", "The AUC averaged over follow-up, weighted by when events happen."),
    "brier_integrated": Metric("Integrated Brier score", "fine", "The Brier score averaged over follow-up."),
    "accuracy": Metric("Accuracy", "percent", "The share of patients who are rightly flagged or rightly not."),
    "f1": Metric("F1", "fine", "The harmonic mean of sensitivity and PPV."),
    "youden_index": Metric("Youden index", "fine", "Sensitivity plus specificity, less 1."),
}
