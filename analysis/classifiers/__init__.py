"""The 24 classifiers of Gomez Ravetti and Moscato 2008, as scikit-learn estimators for two classes."""
