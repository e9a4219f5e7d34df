"""A fitted pipeline as plain numbers, which score new samples without the training data."""
