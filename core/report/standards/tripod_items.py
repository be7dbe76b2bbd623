"""The items of TRIPOD+AI (Collins et al., BMJ 2024;385:e078378), each put as a question.

Who supplies an item is model-labelled: the software, the authors, or both in part.
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Item:
    number: str
    question: str
    source: Literal["software", "authors", "both"] = "authors"
    only_for: Literal["development", "evaluation"] | None = None


PARTS = {
    "Title and abstract": (
        Item("1", "Does the title give the kind of study, the patients and the outcome?", "both"),
        Item("2", "Is there a structured abstract?", "both"),
    ),
    "Introduction": (
        Item("3a", "What is the clinical problem, and what models exist for it?"),
        Item("3b", "For which patients, by whom and at what point in care is the model used?"),
        Item("3c", "What inequalities in this condition are already known?"),
        Item("4", "Is the aim to develop a model, to evaluate one, or both?", "both"),
    ),
    "Methods": (
        Item("5a", "What is the source of the data, and how well does it represent the patients?"),
        Item("5b", "When did enrolment start and end, and when did follow-up end?", "both"),
        Item("6a", "In what kind of care, and at which sites, were patients seen?", "both"),
        Item("6b", "Who was eligible?", "both"),
        Item("6c", "What treatment was given, and was it allowed for?"),
        Item("7", "How were the data prepared and checked, and alike in all groups?", "both"),
        Item("8a", "How and by when was the outcome established, and alike in all groups?", "both"),
        Item("8b", "If the outcome takes judgement, who made it?"),
        Item("8c", "Were they kept unaware of the predictors?"),
        Item("9a", "How were the candidate predictors chosen?", only_for="development"),
        Item("9b", "How and when was each predictor measured, and was the outcome known?", "both"),
        Item("9c", "If a predictor takes judgement, who made it?"),
        Item("10", "How was the size of the study decided?", "both"),
        Item("11", "How were missing data handled, and why were any rows left out?", "both"),
        Item("12a", "Which data served for fitting, and which for testing?", "both", "development"),
        Item("12b", "How were the predictors coded and transformed?", "both", "development"),
        Item("12c", "How was the model fitted, tuned and internally validated?", "both", "development"),
        Item("12d", "How were differences between sites analysed?", "both"),
        Item("12e", "Which measures and plots judge the model, and why?", "software"),
        Item("12f", "How was the model updated, if it was?", "both", "evaluation"),
        Item("12g", "How were the predictions calculated?", "software", "evaluation"),
        Item("13", "Were the classes rebalanced, and the risks corrected afterwards?"),
        Item("14", "How was fairness between groups addressed?", "both"),
        Item("15", "What does the model output, and how were its thresholds set?", "both", "development"),
        Item("16", "How do the development and evaluation data differ?", "both"),
        Item("17", "Who gave ethical approval, and was consent obtained or waived?"),
    ),
    "Open science and public involvement": (
        Item("18a", "Who funded the study, and with what influence?"),
        Item("18b", "Do the authors have conflicts of interest?"),
        Item("18c", "Is there a protocol, and where?"),
        Item("18d", "Is the study registered, and where?"),
        Item("18e", "Are the data available, and how?"),
        Item("18f", "Is the analysis code available, and how?", "both"),
        Item("19", "How were patients or the public involved?"),
    ),
    "Results": (
        Item("20a", "How many patients entered, were followed and had the event?", "software"),
        Item("20b", "What were the patients like, and what was missing?", "both"),
        Item("20c", "How do they compare with the development cohort?", "both", "evaluation"),
        Item("21", "How many patients and events does each analysis rest on?", "software"),
        Item("22", "Is the full model given, and may others use it?", "both", "development"),
        Item("23a", "How well does it perform, overall and in subgroups, with limits?", "software"),
        Item("23b", "How much does performance differ between sites?", "software"),
        Item("24", "What did updating the model achieve?", "software", "evaluation"),
    ),
    "Discussion": (
        Item("25", "How should the results be read, for fairness too, beside other studies?"),
        Item("26", "What are the study's limitations?", "both"),
        Item("27a", "What should a user do when an input is missing or doubtful?", only_for="development"),
        Item("27b", "What does using the model ask of its users?", only_for="development"),
        Item("27c", "What should be studied next?"),
    ),
}
ITEMS = {item.number: item for items in PARTS.values() for item in items}
