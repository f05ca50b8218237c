"""The finder of explicit laws, with scikit-learn's interface but without needing it."""

import os
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from physaudit.discovery.finder import seconds
from physaudit.discovery.prediction import find_formula
from physaudit.discovery.search import Effort
from physaudit.errors import InputError
from physaudit.formula.floats import evaluate_floats
from physaudit.formula.tree import number
from physaudit.mechanics.trajectory import Array


@dataclass(eq=False)
class LawRegressor:
    """Finds y = f(X). The parameters are those of `discover`.

    After `fit`, `formula_` is the best formula, or the mean of y if there is no law, and
    `discovery_` holds the verdict. A DataFrame's columns keep their names; an array's are x0, x1...
    """

    time_limit: float | None = None
    restarts: int | None = None
    random_state: int | None = None
    """None is 0: a fit is always repeatable."""
    n_jobs: int | None = None
    """None is 1, and -1 is every core."""

    def fit(self, X: Any, y: Any) -> Self:
        inputs, measured = _columns(X), _numbers(y).ravel()
        if any(len(column) != len(measured) for column in inputs.values()):
            raise InputError(f"X and y differ in length; y has {len(measured)} values")
        target = "y"
        while target in inputs:
            target += "_"
        limit = seconds(self.time_limit, self.restarts)
        jobs = os.cpu_count() if self.n_jobs == -1 else self.n_jobs
        effort = Effort(limit, self.restarts, self.random_state or 0, 1 if jobs is None else jobs)
        self.discovery_ = find_formula({**inputs, target: measured}, target, effort)
        laws = self.discovery_.laws
        self.formula_ = laws[0].formula if laws else number(float(np.nanmean(measured)))
        self.feature_names_in_ = np.array(list(inputs), dtype=object)
        self.n_features_in_ = len(inputs)
        return self

    def predict(self, X: Any) -> Array:
        """The formula on each row, with NaN where it is undefined."""
        if not hasattr(self, "formula_"):
            raise InputError("call fit before predict")
        return evaluate_floats(self.formula_, _columns(X, list(self.feature_names_in_)))

    def score(self, X: Any, y: Any) -> float:
        """The coefficient of determination, R²."""
        measured = _numbers(y).ravel()
        return float(1 - np.mean((self.predict(X) - measured) ** 2) / measured.var())

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return asdict(self)

    def set_params(self, **params: Any) -> Self:
        if unknown := params.keys() - asdict(self).keys():
            raise InputError(f"unknown parameter {min(unknown)!r}; see get_params()")
        vars(self).update(params)
        return self

    def __sklearn_tags__(self) -> Any:
        """Only scikit-learn calls this, so it is there to import."""
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())


def _numbers(values: Any) -> Array:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError("X and y must hold only numbers") from None


def _columns(X: Any, names: list[str] | None = None) -> dict[str, Array]:
    """By label if X has text labels, else by position."""
    if hasattr(X, "keys") and all(isinstance(label, str) for label in X):
        if len(set(X)) < len(list(X)):
            raise InputError("two columns of X have the same name")
        return {label: _numbers(X[label]) for label in X}
    table = _numbers(X)
    if table.ndim != 2 or (names and table.shape[1] != len(names)):
        raise InputError(
            f"X needs a row for each sample and a column for each input: {table.shape}"
        )
    names = names or [f"x{i}" for i in range(table.shape[1])]
    return dict(zip(names, table.T, strict=True))
