"""Weka 3.6 as a black box. Needs a Java compiler, and `WEKA_JAR` unless Weka is Debian's."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from panelhouse.analysis.arrays import Bools, Floats
from panelhouse.analysis.classifiers.catalogue import is_seeded, make_classifier

_PACKAGES = {
    "bayes": "BayesNet NaiveBayes NaiveBayesSimple NaiveBayesUpdateable",
    "functions": "SMO SimpleLogistic Logistic MultilayerPerceptron",
    "lazy": "IB1 IBk KStar LWL",
    "meta": "AdaBoostM1 ClassificationViaRegression Decorate MultiClassClassifier RandomCommittee "
    "OrdinalClassClassifier",
    "rules": "PART",
    "trees": "J48 LMT NBTree RandomForest",
}
CLASSES = {name: f"weka.classifiers.{key}.{name}" for key, names in _PACKAGES.items() for name in names.split()}
# The other seeded classifiers have no seed option in Weka: there, their folds follow the order of the rows.
_TAKE_A_SEED = {"MultilayerPerceptron", "Decorate", "RandomCommittee", "RandomForest"}


@dataclass(frozen=True, eq=False)
class Problem:
    """Training and test samples of one signature."""

    train: Floats
    is_case: Bools
    test: Floats
    test_is_case: Bools


@dataclass(frozen=True)
class Job:
    """One classifier, fitted to one problem. `n_trees` is for the random forest."""

    problem: Problem
    name: str
    seed: int = 1
    n_trees: int = 10

    def ours(self) -> Floats:
        """Our probability that each test sample is a case."""
        options = {"n_trees": self.n_trees} if self.name == "RandomForest" else {}
        model = make_classifier(self.name, seed=self.seed, **options)
        return model.fit(self.problem.train, self.problem.is_case).predict_proba(self.problem.test)[:, 1]

    def weka_arguments(self) -> list[str]:
        options = ["-I", str(self.n_trees)] if self.name == "RandomForest" else []
        if self.name in _TAKE_A_SEED:
            return ["0", CLASSES[self.name], "-S", str(self.seed), *options]
        return [str(self.seed - 1), CLASSES[self.name]]


def jobs_for(problem: Problem, name: str, n_seeds: int = 10) -> list[Job]:
    """One job, or one for each seed if the classifier has a random part."""
    return [Job(problem, name, seed) for seed in range(1, 1 + (n_seeds if is_seeded(name) else 1))]


def write_arff(path: Path, values: Floats, is_case: Bools) -> None:
    """The case is the first class."""
    header = [f"@attribute x{column} numeric" for column in range(values.shape[1])]
    rows = [
        ",".join([*map(repr, row), "case" if case else "control"])
        for row, case in zip(values.tolist(), is_case, strict=True)
    ]
    path.write_text("\n".join(["@relation r", *header, "@attribute y {case,control}", "@data", *rows]))


def run_weka(jobs: Sequence[Job]) -> tuple[list[float], list[Floats]]:
    """Each job's seconds, without starting Java or reading files, and its probabilities. One JVM runs all."""
    jar = os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar")
    with TemporaryDirectory() as folder:
        files = {}
        for number, problem in enumerate(dict.fromkeys(job.problem for job in jobs)):
            files[problem] = train, test = Path(folder, f"train{number}.arff"), Path(folder, f"test{number}.arff")
            write_arff(train, problem.train, problem.is_case)
            write_arff(test, problem.test, problem.test_is_case)
        lines = ["\t".join([*map(str, files[job.problem]), *job.weka_arguments()]) for job in jobs]
        command = ["java", "-cp", jar, str(Path(__file__).with_name("WekaDriver.java"))]
        output = subprocess.run(command, input="\n".join(lines), stdout=subprocess.PIPE, text=True, check=True)
    answers = [json.loads(line) for line in output.stdout.splitlines()]
    return [answer[0] for answer in answers], [np.array(answer[1:]) for answer in answers]


def carrying_ranges(name: str, problem: Problem) -> Floats:
    """Our IB1, IBk or LWL, made to keep the ranges of earlier test samples as Weka does."""
    model = make_classifier(name).fit(problem.train, problem.is_case)
    highs, lows = model._bounds(problem.test)
    model._bounds = lambda _: (np.maximum.accumulate(highs), np.minimum.accumulate(lows))
    return model.predict_proba(problem.test)[:, 1]
