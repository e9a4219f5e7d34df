from panelhouse.analysis.outcomes import OUTCOMES
from panelhouse.analysis.vocabulary import OutcomeKind
from panelhouse.telling.chance import CHANCE


def test_headlines_take_chance_to_be_what_each_outcome_does():
    for outcome in map(OUTCOMES.named, OutcomeKind):
        assert CHANCE[outcome.main_metric] == outcome.chance
