import re
from pathlib import Path

import panelhouse.report
from panelhouse.analysis.methods.auto import Auto
from panelhouse.report.methods.panels import paragraphs
from panelhouse.report.references import SOURCES, cited_in

PANEL = {"method": "auto", "classifier": "auto", "cohort": "c", "outcome": "two classes", "n_markers": 2}
PANEL |= {"pooled_with": None, "pool": None, "parameters": "{}", "sentences": []}


def test_a_panel_of_the_first_release_is_not_described_by_todays_default_method():
    [old] = paragraphs([], [PANEL | {"panel": "old", "method_description": None}])
    assert old.startswith("The panel old (2 markers) was selected in c by the default method of release 0.1.0")
    new, model = paragraphs([], [PANEL | {"panel": "new", "method_description": Auto.description}])
    assert new == f"The panel new (2 markers) was selected in c {Auto.description}, with at most 5 markers."
    assert "Stephens 2017" in model


def test_every_source_that_the_report_can_cite_has_a_reference():
    files = [file for file in Path(panelhouse.report.__file__).parent.rglob("*.py") if file.stem != "checklist"]
    text = " ".join(file.read_text(encoding="utf-8") for file in files if file.stem != "references")
    text = re.sub(r'"\s+f?"', "", text)
    cited = re.findall(r"\b([A-Z]\w+(?: et al\.)?) \(?((?:19|20)\d\d)\b", text)
    assert len(cited) > 30
    assert [each for each in cited if not any(source.endswith(" ".join(each)) for source in SOURCES)] == []
    assert cited_in(["as in Cox (1958)"]) == [
        "Cox 1958. Two further applications of a model for binary regression. Biometrika 45:562-565."
    ]
