"""A multilayer perceptron trained by back-propagation (Rumelhart, Hinton and Williams 1986)."""

import numpy as np
from numba import njit
from scipy.special import expit, log_expit

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.base import TwoClassClassifier
from panelhouse.analysis.classifiers.scaling import range_scaling

LEARNING_RATE = 0.3
MOMENTUM = 0.2
START_WEIGHT = 0.05
UPDATES_PER_CALL = 100_000_000


class MultilayerPerceptron(TwoClassClassifier):
    """One hidden layer of (features + 2) / 2 sigmoid units, and a sigmoid output for each class.

    Inputs are scaled to [-1, 1]. The samples are shuffled once, and the squared error is descended after
    each of them. scikit-learn's network minimises another loss, and so is not the same classifier.
    """

    max_features = 1_000

    def __init__(self, *, n_epochs: int = 500, seed: int = 1) -> None:
        self.n_epochs = n_epochs
        self.seed = seed

    def _inputs(self, values: Floats) -> Floats:
        scaled = np.where(np.isfinite(self.range_), 2 * (values - self.minimum_) / self.range_ - 1, 0)
        return np.column_stack([scaled, np.ones(len(values))])

    def _learn(self, values: Floats, is_case: Bools) -> None:
        rng = np.random.default_rng(self.seed)
        self.minimum_, self.range_ = range_scaling(values)
        order = rng.permutation(len(values))
        inputs = self._inputs(values[order])
        n_hidden = (values.shape[1] + 2) // 2
        # In both layers a row belongs to a unit, and its last weight is the bias.
        self.hidden_ = rng.uniform(-START_WEIGHT, START_WEIGHT, (n_hidden, inputs.shape[1]))
        self.output_ = rng.uniform(-START_WEIGHT, START_WEIGHT, (2, n_hidden + 1))
        steps = np.zeros_like(self.hidden_), np.zeros_like(self.output_)
        batch = max(1, UPDATES_PER_CALL // (len(inputs) * (self.hidden_.size + 100)))
        for done in range(0, self.n_epochs, batch):
            _descend(inputs, is_case[order], self.hidden_, self.output_, *steps, min(batch, self.n_epochs - done))

    def _case_probability(self, values: Floats) -> Floats:
        activity = expit(self._inputs(values) @ self.hidden_.T)
        control, case = log_expit(activity @ self.output_[:, :-1].T + self.output_[:, -1]).T
        return expit(case - control)


@njit(cache=True, nogil=True, inline="always")
def _activate(weights: Floats, inputs: Floats, activity: Floats) -> None:
    for unit in range(len(weights)):
        total = 0.0
        for i in range(len(inputs)):
            total += weights[unit, i] * inputs[i]
        activity[unit] = 1 / (1 + np.exp(-total))


@njit(cache=True, nogil=True, inline="always")
def _update(weights: Floats, steps: Floats, inputs: Floats, errors: Floats) -> None:
    for unit in range(len(weights)):
        pull = LEARNING_RATE * errors[unit]
        for i in range(len(inputs)):
            step = pull * inputs[i] + MOMENTUM * steps[unit, i]
            steps[unit, i] = step
            weights[unit, i] += step


@njit(cache=True, nogil=True, error_model="numpy")
def _descend(
    inputs: Floats,
    is_case: Bools,
    hidden: Floats,
    output: Floats,
    hidden_steps: Floats,
    output_steps: Floats,
    n_epochs: int,
) -> None:
    activity, hidden_errors = np.ones(len(hidden) + 1), np.ones(len(hidden))
    answers, errors = np.ones(2), np.ones(2)
    for _ in range(n_epochs):
        for row in range(len(inputs)):
            sample = inputs[row]
            _activate(hidden, sample, activity)
            _activate(output, activity, answers)
            for label in range(2):
                errors[label] = ((is_case[row] == label) - answers[label]) * answers[label] * (1 - answers[label])
            for unit in range(len(hidden)):
                blame = errors[0] * output[0, unit] + errors[1] * output[1, unit]
                hidden_errors[unit] = blame * activity[unit] * (1 - activity[unit])
            _update(output, output_steps, activity, errors)
            _update(hidden, hidden_steps, sample, hidden_errors)
