from panelhouse.analysis.methods.auto import Auto
from panelhouse.report.sections.methods import _analysis


def test_a_panel_of_the_first_release_is_not_described_by_todays_default_method():
    panels = [
        {"panel": "old", "method": "auto", "method_description": None},
        {"panel": "new", "method": "auto", "method_description": Auto.description},
    ]
    text, _ = _analysis(panels, [], [])
    assert text.startswith("The panel old was selected by the default method of release 0.1.0")
    assert text.endswith(f"The panel new was selected {Auto.description}.")
