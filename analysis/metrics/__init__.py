"""From predictions to metrics, intervals and curves."""
