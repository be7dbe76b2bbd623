"""A worksheet for PROBAST+AI (Moons et al., BMJ 2025;388:e082505). The software offers evidence; a person rates."""

from ...results import Results
from ..answers.headline import flow_of, gives_risks
from ..answers.questions import imbalanced, sample_size, trust
from ..document import Paragraph, Section, Table
from ..parts.wording import event_name, listed, within

_NO_EVIDENCE = "The data cannot show this."


def _domains(results: Results) -> dict[str, list[tuple[str, str]]]:
    flow, horizon, study = flow_of(results), results.horizons[0], results.study

    def said(*items: str) -> str:
        given = " ".join(" ".join(study.answers.get(item, "") for item in items).split())
        return f"Authors: {given}" if given else _NO_EVIDENCE

    def warned(*words: str) -> str:
        found = [finding.message for finding in results.findings if any(word in finding.code for word in words)]
        return " ".join(found[:3]) + (" See Data checks for more." if len(found) > 3 else "") or "No check raised this."

    differing = imbalanced(results, "smd", None)
    exclusions = f"Of {flow.supplied} rows, {flow.analysed if flow.steps else 'all'} were analysed."
    exclusions += f" The excluded differ in: {listed(differing)}." if differing else ""
    assessed = "All three were." if gives_risks(results) else "Only discrimination: the model gives no risks."
    as_given = "The model was applied as given; any updating is reported apart."
    leakage, resampled = _NO_EVIDENCE, "The model was fixed, so only patients were resampled."
    if "development" in results.details:
        as_given = "They were held out at random from the cohort that it was developed on."
        leakage = "Every step was learned on the training patients alone."
        resampled = "Each fold repeated imputation, selection and tuning. Test limits take the model as fixed."
    frequency = "No rows were added or dropped here to balance the outcome."
    if study.prevalence is not None or study.control_fraction is not None:
        frequency = "No: cases and controls were sampled apart, and then weighted back to the frequency stated."
    return {
        "Participants and data": [
            ("Do the data suit the question?", said("5a")),
            ("Does the design suit it?", said("5b", "6a")),
            ("Are those analysed typical of the intended patients?", exclusions),
        ],
        "Predictors": [
            ("Were they defined and measured alike for all?", said("9b")),
            ("Were they prepared alike for all?", warned("unit", "level", "range", "outlier")),
            ("Were they measured without knowing the outcome?", said("9b", "9c")),
            ("Are they known when the model would be used?", warned("leak")),
        ],
        "Outcome": [
            ("Is it well defined?", f"The event was “{event_name(results)}”; every outcome code was accounted for."),
            ("Was it established alike for all?", said("8a", "8b")),
            ("Was it established without knowing the predictors?", said("8c")),
            (
                "Is the time to the outcome sensible?",
                _NO_EVIDENCE if horizon is None else f"Events were counted{within(results, horizon)}.",
            ),
        ],
        "Analysis": [
            ("Were these patients new to the model?", f"{as_given} {said('16').replace(_NO_EVIDENCE, '')}"),
            ("Were there enough of them?", f"{sample_size(results).evidence}."),
            ("Were missing and censored data handled well?", f"{trust(results).evidence}. See Methods."),
            ("Was the outcome left at its natural frequency?", frequency),
            ("Was leakage from development avoided?", leakage),
            ("Did resampling repeat every modelling step?", resampled),
            ("Were calibration, discrimination and net benefit assessed?", assessed),
        ],
    }


def probast_section(results: Results) -> Section:
    rows = []
    for domain, questions in _domains(results).items():
        rows += [[domain], *([question, evidence.strip(), ""] for question, evidence in questions)]
        concerns = "Risk of bias" + ("" if domain == "Analysis" else ", and concern about applicability")
        rows.append([concerns, "Rate as low, high or unclear.", ""])
    table = Table(
        columns=["Question", "Evidence", "Your rating"],
        rows=rows,
        widths=[3, 3.6, 1],
        prose=[1],
        note="Topics follow Moons et al., BMJ 2025;388:e082505, in our own words.",
    )
    lead = Paragraph(text="For a reviewer to complete. The software sets out its evidence and gives no rating.")
    return Section(id="probast", title="PROBAST+AI worksheet", blocks=[lead, table], appendix=True)
