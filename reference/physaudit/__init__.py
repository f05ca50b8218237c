"""Verify and audit methods that discover physical laws from data.

Every command is also a function here. Each is imported on first use, so that start-up stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from physaudit.errors import InputError as InputError

if TYPE_CHECKING:
    from physaudit.checks.equivalence import equiv as equiv
    from physaudit.checks.law import check as check
    from physaudit.checks.vetting import vet as vet
    from physaudit.discovery.estimator import LawRegressor as LawRegressor
    from physaudit.discovery.finder import discover as discover
    from physaudit.fitness.scoring import score as score
    from physaudit.formula.parser import parse as parse
    from physaudit.genetic.tasks import evolve as evolve
    from physaudit.oracle.conformance import conform as conform
    from physaudit.recordings.datasets import fetch_data as fetch_data
    from physaudit.recordings.inspection import inspect as inspect
    from physaudit.recordings.loading import load as load
    from physaudit.review.runner import audit as audit

_HOMES = {
    "LawRegressor": "discovery.estimator",
    "audit": "review.runner",
    "check": "checks.law",
    "conform": "oracle.conformance",
    "discover": "discovery.finder",
    "equiv": "checks.equivalence",
    "evolve": "genetic.tasks",
    "fetch_data": "recordings.datasets",
    "inspect": "recordings.inspection",
    "load": "recordings.loading",
    "parse": "formula.parser",
    "score": "fitness.scoring",
    "vet": "checks.vetting",
}

if not TYPE_CHECKING:
    __all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'physaudit' has no attribute {name!r}")
    return getattr(import_module(f"physaudit.{_HOMES[name]}"), name)
