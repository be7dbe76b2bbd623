"""A structured abstract. What only the authors know is theirs to give, and is marked as open until they do."""

from ...results import Results
from ..answers.headline import flow_of, gives_risks, lead
from ..answers.sentences import analysed_words, based_on, findings_in_words
from ..document import Section, Table
from ..parts.wording import event_name, listed, model_name, percent, shown, within


def abstract_section(results: Results) -> Section:
    horizon, flow = results.horizons[0], flow_of(results)

    def said(*items: str) -> str:
        given = [" ".join(results.study.answers.get(item, "").split()) for item in items]
        absent = [item for item, text in zip(items, given, strict=True) if not text]
        return " ".join(filter(None, [*given, f"[For the authors: checklist {listed(absent)}.]" if absent else ""]))

    found = [
        f"{label} {shown(metric, estimate)}"
        for label, metric in (("AUC", "auc"), ("O/E ratio", "oe_ratio"), ("calibration slope", "calibration_slope"))
        if (estimate := lead(results, metric))
    ]
    if benefit := lead(results, "net_benefit", at_threshold=True):
        found.append(f"net benefit at {percent(results.thresholds[0])} {shown('net_benefit', benefit)}")
    aspects = "Discrimination, calibration and net benefit were" if gives_risks(results) else "Discrimination was"
    rows = [
        ["Background", said("3a")],
        [
            "Objective",
            f"To evaluate {model_name(results)} for the event ({event_name(results)}){within(results, horizon)}.",
        ],
        ["Data and setting", f"The data came from “{results.cohort_name}”. {said('5a', '6a', '6b')}"],
        ["Methods", f"{based_on(results, 15)} {aspects} estimated with 95% limits."],
        ["Results", f"Of {analysed_words(results)}, {flow.fates[0].events} had the event. {'; '.join(found)}."],
        ["Interpretation", f"{findings_in_words(results)} {said('25')}".strip()],
        ["Registration", said("18d")],
    ]
    table = Table(columns=["Part", "Text"], rows=rows, widths=[1, 5], prose=[1])
    return Section(id="abstract", title="Structured abstract", tripod=["2", "4"], blocks=[table], appendix=True)
