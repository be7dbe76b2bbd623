"""Gathers a report's sections under a few headings, for reading on screen."""

from .document import Section

_CHAPTERS = {
    "Summary": ("summary", "acceptance", "monitoring", "external"),
    "Development": ("development", "selection", "learners", "model", "admission"),
    "Performance": ("discrimination", "landmarks", "paper_measures", "updating"),
    "Groups": ("subgroups", "sites"),
    "Patients and data": ("cohort", "baseline", "quality", "development_comparison", "imputation", "attrition"),
    "Explanation": ("explanations", "importance"),
    "Robustness": ("sample_size", "sensitivity", "assumptions"),
    "Methods and checklists": ("methods",),
}
_FEW = 6
_CHAPTER_OF = {section: chapter for chapter, sections in _CHAPTERS.items() for section in sections}


def chapters(sections: list[Section]) -> dict[str, list[Section]]:
    """A section that is not named above goes with the one before it. A few sections need no gathering."""
    if len(sections) <= _FEW:
        return {section.title: [section] for section in sections}
    found: dict[str, list[Section]] = {chapter: [] for chapter in _CHAPTERS}
    chapter = next(iter(found))
    for section in sections:
        chapter = _CHAPTER_OF.get(section.id, chapter)
        found[chapter].append(section)
    return {chapter: held for chapter, held in found.items() if held}
