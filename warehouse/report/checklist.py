"""Two reporting guidelines, with each item's topic in a few words."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from panelhouse.report.sections import attributes, calibration, flow, levels, model, outcomes, subgroups

_DATA, _STEPS, _MODELS, _VALIDATION = "Data", "Preprocessing", "Panels and models", "Validation"
_MEASURES, _COHORTS, _ESTIMATES = "Measures of performance", "The cohorts", "Estimates"
_PEOPLE = _COHORTS, attributes.TITLE
_SITES = "Strata", subgroups.TITLE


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
_EXPORT, _GROUPS = "export writes it as a file", "it needs sex, age, a batch or --attribute"
_WEAKNESSES = Item("26", "Weaknesses of the study", ("What the audit found",), "the discussion", "audit gives findings")

TRIPOD = (
    Item("1", "Title"),
    Item("2", "Abstract"),
    Item("3a", "The clinical problem, and earlier models"),
    Item("3b", "For whom and for what the model is meant"),
    Item("3c", "Inequalities in health that are known"),
    Item("4", "Aims"),
    Item("5a", "Where the data come from", (_DATA,), "the design, and why these data"),
    Item("5b", "When they were gathered"),
    Item("6a", "Setting and centres"),
    Item("6b", "Who could take part", (_DATA, flow.TITLE), "the criteria of recruitment"),
    Item("6c", "Treatments"),
    Item("7", "Preparing and checking the data", (model.PREPARATION, "Quality", _STEPS)),
    Item("8a", "What is predicted, and by when", (_DATA, _COHORTS), "how and when it was judged"),
    Item("8b", "Who judged the outcome"),
    Item("8c", "Whether they were blinded"),
    Item("9a", "Which predictors were candidates", (model.PREPARATION, _MODELS), "why these"),
    Item("9b", "What each predictor is", (levels.TITLE,), "the assay, its timing, and blinding"),
    Item("9c", "Who judged any predictor"),
    Item("10", "Why this many samples"),
    Item("11", "Gaps in the data", (model.PREPARATION, flow.TITLE, _STEPS)),
    Item("12a", "Which samples served which purpose", (flow.TITLE, _VALIDATION)),
    Item("12b", "Scaling of predictors", (_STEPS, model.EQUATIONS), remedy=_SELECT),
    Item("12c", "Building and internally validating the model", (_MODELS, _VALIDATION), "why this method"),
    Item("12d", "Allowing for differences between sites", (_STEPS, *_SITES)),
    Item("12e", "How performance was judged", (_MEASURES,)),
    Item("12f", "Any updating of the model"),
    Item("12g", "How predictions were computed", (model.EQUATIONS, _VALIDATION)),
    Item("13", "Unequal classes", (_COHORTS, _MODELS), "why they were or were not balanced"),
    Item("14", "Fairness", (subgroups.TITLE,), "which groups matter, and what was done for them", _GROUPS),
    Item("15", "What the model returns, and its cut", (model.EQUATIONS, _MODELS), "why that cut"),
    Item("16", "How test data differ from training data", (_DATA, *_PEOPLE), "setting and criteria"),
    Item("17", "Ethics and consent"),
    Item("18a", "Who paid"),
    Item("18b", "Competing interests"),
    Item("18c", "The protocol"),
    Item("18d", "Registration"),
    Item("18e", "Access to the data", (_DATA,), "where readers can get them"),
    Item("18f", "Access to the code", ("Software",), "their commands or study file"),
    Item("19", "Involvement of patients and the public"),
    Item("20a", "From recruitment to analysis", (flow.TITLE, _COHORTS), "those who never reached the dataset"),
    Item("20b", "Who they were", _PEOPLE, "dates and treatments"),
    Item("20c", "Test beside training samples", (*_PEOPLE, levels.TITLE)),
    Item("21", "Samples and events in each analysis", (_COHORTS, subgroups.TITLE)),
    Item("22", "The whole model", (model.EQUATIONS,), "the file from export, and its terms of use", _EXPORT),
    Item("23a", "Performance, with intervals", (_ESTIMATES, "Curves", calibration.TITLE, subgroups.TITLE)),
    Item("23b", "Performance by site", _SITES, "the site with --attribute, if it is not there", _GROUPS),
    Item("24", "Results of any updating"),
    Item("25", "What the results mean"),
    _WEAKNESSES,
    Item("27a", "Poor or missing inputs in use"),
    Item("27b", "What users must do and know"),
    Item("27c", "What to study next"),
)
STARD = (
    Item("1", "Naming it as a study of accuracy"),
    Item("2", "Abstract"),
    Item("3", "Background, and what the test is for"),
    Item("4", "Aims"),
    Item("5", "Prospective or retrospective"),
    Item("6", "Who could take part", (_DATA,), "the criteria of recruitment"),
    Item("7", "How they were found"),
    Item("8", "Where and when"),
    Item("9", "How they were sampled"),
    Item("10a", "The test, so that others can repeat it", (model.EQUATIONS, _STEPS, _MODELS), "the assay"),
    Item("10b", "The same for the reference standard"),
    Item("11", "Why that standard"),
    Item("12a", "The test's cut", (model.EQUATIONS, _MODELS), "whether it was fixed beforehand"),
    Item("12b", "The reference standard's categories", (_DATA, _COHORTS), "their definitions"),
    Item("13a", "What the test's readers knew"),
    Item("13b", "What the reference standard's readers knew"),
    Item("14", "How accuracy was estimated and compared", (_VALIDATION, _MEASURES)),
    Item("15", "Results that were neither positive nor negative", (flow.TITLE,), "any that were never loaded"),
    Item("16", "Gaps in the data", (model.PREPARATION, flow.TITLE)),
    Item("17", "Accuracy in subgroups", (subgroups.TITLE,), "which were planned", _GROUPS),
    Item("18", "Why this many samples"),
    Item("19", "From recruitment to analysis, as a diagram", (flow.TITLE,), "those who never reached the dataset"),
    Item("20", "Who they were", _PEOPLE),
    Item("21a", "Severity among the cases", (attributes.TITLE,), remedy="report --attribute KEY gives it"),
    Item("21b", "Other diagnoses among the rest", (_COHORTS, "Other diagnoses")),
    Item("22", "Time and treatment between the two tests"),
    Item("23", "Calls against the reference standard", ("Confusion matrices", outcomes.CLASS_CURVES), remedy=_VALIDATE),
    Item("24", "Accuracy, with intervals", (_ESTIMATES, outcomes.BY_CLASS, "Operating points")),
    Item("25", "Harm from either test"),
    _WEAKNESSES,
    Item("27", "What it means for practice"),
    Item("28", "Registration"),
    Item("29", "The protocol"),
    Item("30", "Who paid"),
)


@dataclass(frozen=True)
class ItemAnswer:
    """`places` are the numbers of sections, each with a title in it. `left` is what they do not answer."""

    item: Item
    places: list[tuple[int, str]]
    left: str


def answers(titles: Sequence[Collection[str]]) -> dict[str, list[ItemAnswer]]:
    """By guideline, given the titles of each section and its exhibits. STARD is for tests that call a class."""
    sections: dict[str, int] = {}
    for number, own in enumerate(titles, 1):
        for title in own:
            sections.setdefault(title, number)
    guidelines: dict[str, Sequence[Item]] = {}
    if "Scores" in sections:
        guidelines["TRIPOD+AI (Collins et al. 2024, BMJ 385:e078378)"] = TRIPOD
    if _ESTIMATES in sections or outcomes.BY_CLASS in sections:
        guidelines["STARD 2015 (Bossuyt et al. 2015, BMJ 351:h5527)"] = STARD
    for title, number in list(sections.items()):
        sections.setdefault(re.split(": | of ", title)[0], number)
    return {name: [_answer(item, sections) for item in items] for name, items in guidelines.items()}


def _answer(item: Item, sections: Mapping[str, int]) -> ItemAnswer:
    places = [(sections[place], place) for place in item.places if place in sections]
    if places:
        return ItemAnswer(item, places, f"The authors add {item.rest}." if item.rest else "")
    return ItemAnswer(item, [], f"Not in this report: {item.remedy}." if item.remedy else "The authors' to write.")
