"""The 14 case/control tasks on which selectors are compared, and the preparation that all of them share."""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold

from benchmarks.harness import SHARED
from panelhouse.analysis.arrays import Bools, Floats, Ints
from panelhouse.analysis.cohort import Cohort
from panelhouse.analysis.correction import correct, learn_design, rlm
from panelhouse.analysis.outcomes import TwoClasses
from panelhouse.analysis.steps.base import CORRECTED
from panelhouse.analysis.steps.floor import Floor

DATA = SHARED / "data"


@dataclass(frozen=True)
class Task:
    """A cohort with its given test samples, or without any if it is to be cross-validated. `table` is as measured."""

    cohort: Cohort
    is_test: Bools
    table: pd.DataFrame

    def splits(self, seed: int) -> list[tuple[Ints, Ints]]:
        """Training and test rows: the given split, else five stratified folds."""
        if self.is_test.any():
            return [(np.flatnonzero(~self.is_test), np.flatnonzero(self.is_test))]
        return list(StratifiedKFold(5, shuffle=True, random_state=seed).split(self.is_test, self.cohort.is_case))


def log_scale(values: Floats) -> Floats:
    """Log2 of data that GEO2R's rule calls linear, with minus infinity for zeros and negatives."""
    low, quartile, top, high = np.nanquantile(values, [0, 0.25, 0.99, 1])
    if top <= 100 and not (high - low > 50 and quartile > 0):
        return values
    with np.errstate(divide="ignore"):
        return np.log2(np.maximum(values, 0))


def prepare(cohort: Cohort, train: Ints, test: Ints) -> tuple[Floats, Floats]:
    """Floor, correct for the cohort's covariates and impute, with everything learned on the training rows."""
    values = Floor.fit(cohort.rows(train), CORRECTED).apply(cohort)
    if cohort.covariates:
        rows = learn_design(cohort.rows(train).covariates).rows(cohort.covariates, len(values))
        values = correct(values, rows, rlm(values[train], rows[train])[:, 1:])
    imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(values[train])
    return imputer.transform(values[train]), imputer.transform(values[test])


def make_task(name: str, table: pd.DataFrame, is_case: pd.Series, is_test: pd.Series) -> Task:
    """A task from a table of samples by features."""
    ids = (np.asarray(labels, dtype=str) for labels in table.axes)
    values = log_scale(table.to_numpy(float))
    return Task(Cohort(name, *ids, values, TwoClasses(np.asarray(is_case, bool))), np.asarray(is_test, bool), table)


def read_series(accession: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The values and the characteristics of a series matrix, one row per sample."""
    path = DATA / "geo" / f"{accession}_series_matrix.txt.gz"
    values = pd.read_csv(path, sep="\t", comment="!", index_col=0).T
    with gzip.open(path, "rt") as lines:
        rows = [line.replace('"', "").strip().split("\t")[1:] for line in lines if "_characteristics" in line]
    traits = {row[0].split(": ")[0]: [cell.split(": ")[-1] for cell in row] for row in rows}
    return values, pd.DataFrame(traits, index=values.index)


def _with_covariates(task: Task, age: pd.Series, sex: pd.Series) -> Task:
    covariates = {"age": age.to_numpy(float), "sex": sex.to_numpy(str)}
    return replace(task, cohort=replace(task.cohort, covariates=covariates))


def _ray() -> Task:
    train, test = (pd.read_csv(DATA / "ray2007" / f"{name}.csv", index_col=0) for name in ("train", "test_ad"))
    table = pd.concat([train, test])
    return make_task("Ray, training to AD test", table, table.pop("class") == "AD", table.index.isin(test.index))


def _bader() -> Iterator[Task]:
    sheet = pd.read_excel(DATA / "bader2020" / "Alzheimer.xlsx", engine="calamine")
    sheet = sheet.dropna(subset="_primary biochemical AD classification")
    table = sheet.loc[:, ~sheet.columns.str.startswith("_")]
    is_case = sheet["_primary biochemical AD classification"] == "biochemical AD"
    for site in ("Berlin", "Sweden", "Magdeburg"):
        task = make_task(f"Bader, other sites to {site}", table, is_case, sheet["_collection site"] == site)
        yield _with_covariates(task, sheet["_age at CSF collection"], sheet["_gender"])


def read_arthritis() -> Task:
    """Rheumatoid arthritis against normal synovium, from GSE55457 to GSE55235, which lacks age and sex."""
    (first, first_traits), (second, second_traits) = read_series("GSE55457"), read_series("GSE55235")
    traits = pd.concat([first_traits, second_traits])
    state = traits["clinical status"].fillna(traits["disease state"])
    kept = ~state.str.contains("osteoarthr")
    table, traits = pd.concat([first, second])[kept], traits[kept]
    is_case = state[kept] == "rheumatoid arthritis"
    task = make_task("GSE55457 to GSE55235", table, is_case, table.index.isin(second.index))
    return _with_covariates(task, traits["age"], traits["gender"])


def read_tasks() -> Iterator[Task]:
    """All 14 tasks. Those of Bader et al. and the arthritis pair carry age and sex."""
    yield _ray()
    yield from _bader()
    yield read_arthritis()
    for path in sorted((DATA / "tasks").glob("*.csv.gz")):
        table = pd.read_csv(path, index_col=0).drop(columns="subject")
        yield make_task(path.name.split(".")[0], table, table.pop("class") == "case", table.pop("split") == "test")
