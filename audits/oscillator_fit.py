"""The Comment's experiment: its family of formulas, its slice, and scores over them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from scipy.optimize import minimize

from physaudit.fitness.scoring import Score, score
from physaudit.formula.parser import parse
from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.review.figures import panels

FAMILY = parse("alpha*v^2 + beta*x*v^2 + gamma*x^2")
SLICE = {"alpha": "r - s", "beta": "r - 2*s", "gamma": "5*r/2 + s"}
PRINTED_OPTIMUM = (0.5, 0.0, 3.0)
PRINTED_PEAK = (1.0, 0.5)

R, S = np.arange(21) / 10, np.arange(21) / 20
"""The grid over the slice. Its diagonal is the line r = 2s, where β = 0."""


def on_slice(r: float, s: float) -> tuple[float, float, float]:
    return r - s, r - 2 * s, 5 * r / 2 + s


def scored(fitness: str, data: Trajectory, parameters: Iterable[float]) -> Score:
    constants = {z: np.full(len(data), k) for z, k in zip(SLICE, parameters, strict=True)}
    return score(fitness, FAMILY, replace(data, values={**data.values, **constants}))


def hfit(data: Trajectory, parameters: Iterable[float]) -> float:
    return float(scored("hfit", data, parameters).value)


def optimum(data: Trajectory) -> Array:
    """The (α, β, γ) with the highest HFit: the better of two Nelder-Mead searches."""
    scale = np.array([1, 1 / data.values["x"].std(), 1])  # so that the three terms weigh alike
    searches = [
        minimize(
            lambda p: -hfit(data, p * scale),
            start,
            method="Nelder-Mead",
            options={"xatol": 1e-4, "fatol": 1e-6},
        )
        for start in (np.array([1.0, 0.1, 1.0]), np.array([0.2, -0.1, 5.0]))
    ]
    best: Array = min(searches, key=lambda search: float(search.fun)).x * scale
    return best


def landscape(fitness: str, data: Trajectory) -> Array:
    """The score at [s, r] over its defined rows; NaN where no row is defined."""
    scores = [[scored(fitness, data, on_slice(r, s)) for r in R] for s in S]
    return np.array([[each.value_on_defined_rows for each in row] for row in scores], dtype=float)


def figure_1(data: Trajectory, label: str) -> Figure:
    """Eq. 2, Eq. 6 and HFit over the slice, side by side."""
    figure, axes = panels(3, sharey=True)
    titles = {"pairing": "Eq. 2: pairing", "ratio-plus": "Eq. 6 (+): ratio", "hfit": "Eq. 11: HFit"}
    for panel, (fitness, title) in zip(axes, titles.items(), strict=True):
        scores = landscape(fitness, data)
        # A scale of at least one unit, so that rounding does not look like structure.
        top = float(np.nanmax(scores))
        bottom = min(float(np.nanmin(scores)), top - 1)
        figure.colorbar(panel.pcolormesh(R, S, scores, vmin=bottom, vmax=round(top, 2) + 0))
        panel.plot(*PRINTED_PEAK, "o", markerfacecolor="none", color="red", markersize=13)
        panel.set(title=title, xlabel="r")
    axes[0].set_ylabel("s")
    figure.suptitle(label)
    return figure
