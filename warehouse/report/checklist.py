"""Two reporting guidelines, with each item's topic in a few words."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from panelhouse.report.sections import appraisal, attributes, flow, model

_METHODS, _COHORTS, _ESTIMATES = "Methods", "The cohorts", "Estimates"
_PEOPLE = _COHORTS, attributes.TITLE


@dataclass(frozen=True)
class Item:
    """`places` are titles in the report, up to any colon or "of". `rest` is what they leave to the authors."""

    number: str
    topic: str
    places: tuple[str, ...] = ()
    rest: str = ""
    remedy: str = ""
    """What would bring its places into the report."""


_SELECT, _VALIDATE = "select or validate gives it", "validate --on gives it"

CHECKLISTS = {
    "TRIPOD+AI (Collins et al. 2024, BMJ 385:e078378)": (
        Item("1, 2", "Title and abstract"),
        Item("3a-c", "Clinical setting, intended use, and known inequalities"),
        Item("4", "Aims"),
        Item("5a, b", "Where the data come from, and when", (_METHODS,), "why these data, and the dates"),
        Item("6a-c", "Setting, eligibility and treatment", (flow.TITLE,), "recruitment, centres and treatments"),
        Item("7", "Preparing and checking the data", (model.PREPARATION, "Quality", _METHODS)),
        Item("8a-c", "The outcome and its assessment", (_COHORTS,), "how and by whom it was judged, and blinding"),
        Item("9a-c", "Candidate predictors", (model.PREPARATION, _COHORTS), "the assay, its timing, and blinding"),
        Item("10", "Why this many samples"),
        Item("11", "Gaps in the data", (model.PREPARATION, flow.TITLE, _METHODS)),
        Item("12a", "Which samples served which purpose", (flow.TITLE, _METHODS)),
        Item("12b", "Scaling of predictors", (model.PREPARATION, model.EQUATIONS), remedy=_SELECT),
        Item("12c", "Building and internally validating the model", ("Selection", _METHODS), "why this method"),
        Item("12d", "Allowing for differences between sites", ("Strata", appraisal.SUBGROUPS), remedy=_SELECT),
        Item("12e", "Measures of performance", (_METHODS, "Intervals")),
        Item("12f", "Any updating of the model"),
        Item("12g", "How predictions were computed", (model.EQUATIONS, _METHODS)),
        Item("13", "Unequal classes", (_COHORTS,), "whether and why anything was done about them"),
        Item("14", "Fairness", (appraisal.SUBGROUPS,), "which groups matter, and why", _SELECT),
        Item("15", "What the model returns, and its cut", (model.EQUATIONS,), "why that cut", "export gives it"),
        Item("16", "How test data differ from training data", (*_PEOPLE, model.DIRECTIONS), "setting and criteria"),
        Item("17", "Ethics and consent"),
        Item("18a-d", "Funding, interests, protocol and registration"),
        Item("18e, f", "Access to data and code", (_METHODS,), "where readers can get them"),
        Item("19", "Involvement of patients and the public"),
        Item("20a", "Flow of participants", (flow.TITLE,), "those who never reached the dataset"),
        Item("20b, c", "Who they were, in each cohort", (*_PEOPLE, model.DIRECTIONS)),
        Item("21", "Samples and cases in each analysis", (_COHORTS, appraisal.SUBGROUPS)),
        Item("22", "The whole model", (model.EQUATIONS,), remedy="export writes it as a file"),
        Item("23a", "Performance, with intervals", (_ESTIMATES, appraisal.CALIBRATION, "Curves"), remedy=_SELECT),
        Item("23b", "Performance by site", ("Strata", appraisal.SUBGROUPS), remedy=_SELECT),
        Item("24", "Results of any updating"),
        Item("25", "What the results mean"),
        Item("26", "Weaknesses of the study", ("What the audit found",), "the discussion", "audit gives findings"),
        Item("27a-c", "Use in practice, and next steps"),
    ),
    "STARD 2015 (Bossuyt et al. 2015, BMJ 351:h5527)": (
        Item("1, 2", "Title and abstract"),
        Item("3, 4", "Background, intended use and aims"),
        Item("5", "Prospective or retrospective"),
        Item("6-9", "Eligibility, and how, where and when people were recruited"),
        Item("10a", "The test, in enough detail to repeat", (model.EQUATIONS, _METHODS), "the assay"),
        Item("10b, 11", "The reference standard, and why it was chosen"),
        Item("12a", "The test's cut", (model.EQUATIONS,), "whether it was fixed beforehand", "export gives it"),
        Item("12b", "The reference standard's categories", (_COHORTS,), "their definitions"),
        Item("13a, b", "Who knew what when reading either test"),
        Item("14", "How accuracy was estimated and compared", (_METHODS, "Intervals")),
        Item("15", "Results that were neither positive nor negative", (flow.TITLE,), "any that were never loaded"),
        Item("16", "Gaps in the data", (model.PREPARATION, flow.TITLE)),
        Item("17", "Accuracy in subgroups", (appraisal.SUBGROUPS,), "which were planned", _SELECT),
        Item("18", "Why this many samples"),
        Item("19", "Flow of participants", (flow.TITLE,), "those who never reached the dataset"),
        Item("20", "Who they were", _PEOPLE),
        Item("21a", "Severity among the cases", (attributes.TITLE,), remedy="report --attribute KEY gives it"),
        Item("21b", "Other diagnoses among the rest", (_COHORTS, "Other diagnoses")),
        Item("22", "Time and treatment between the two tests"),
        Item("23", "Calls against the reference standard", ("Confusion matrices",), remedy=_VALIDATE),
        Item("24", "Accuracy, with intervals", (_ESTIMATES, "Operating points"), remedy=_VALIDATE),
        Item("25", "Harm from either test"),
        Item("26", "Weaknesses of the study", ("What the audit found",), "the discussion", "audit gives findings"),
        Item("27", "What it means for practice"),
        Item("28-30", "Registration, protocol and funding"),
    ),
}


@dataclass(frozen=True)
class Answer:
    """`places` are the numbers of sections, each with a title in it. `left` is what they do not answer."""

    item: Item
    places: list[tuple[int, str]]
    left: str


def answer(item: Item, titles: Sequence[Collection[str]]) -> Answer:
    """`titles` are those of each section and its exhibits."""
    sections: dict[str, int] = {}
    for number, own in enumerate(titles, 1):
        for title in own:
            sections.setdefault(re.split(": | of ", title)[0], number)
    places = [(sections[place], place) for place in item.places if place in sections]
    if places:
        return Answer(item, places, f"The authors add {item.rest}." if item.rest else "")
    return Answer(item, [], f"Not in this report: {item.remedy}." if item.remedy else "The authors' to write.")
