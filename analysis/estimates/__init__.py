"""How well a panel or a selection method predicts samples that it has not seen."""
