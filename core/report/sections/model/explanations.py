"""How far does each input move the predictions, and when?"""

from collections.abc import Iterator

from ....explanations.blocks import dependence_blocks, group_blocks, method_text, overall_blocks
from ....explanations.summary import ExplanationSummary
from ....results import Results
from ...building import SectionPlan
from ...document import Block


def _explanations(results: Results) -> Iterator[Block]:
    if summary := results.detail(ExplanationSummary):
        yield from overall_blocks(summary)
        if results.study.explain:
            yield from dependence_blocks(summary)
            yield from group_blocks(summary)


def _methods(results: Results) -> dict[str, str]:
    summary = results.detail(ExplanationSummary)
    return {"Explanations": method_text(summary)} if summary else {}


SECTION = SectionPlan("explanations", 88, "What drives the predictions", (), _explanations, _methods)
