"""Locked models: exporting them, and predicting new samples."""
