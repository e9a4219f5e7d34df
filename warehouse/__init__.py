"""An analysis warehouse for biomarker discovery."""
