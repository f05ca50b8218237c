r"""The oscillator experiment (Section 4 and Figure 1).

The Comment scores the family $`f = \alpha v^2 + \beta x v^2 + \gamma x^2`$ on Schmidt and Lipson's
motion-tracked oscillator. It names neither the file nor the derivative scheme. The file
`real_linear_h_1.txt` fits its description, and central differences are used unless stated.
Its results are reproduced, as round numbers.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize

from physaudit.audits import oscillator_fit as fit
from physaudit.audits.notation import energy
from physaudit.audits.oscillator_fit import PRINTED_OPTIMUM, PRINTED_PEAK, R, S
from physaudit.audits.sources import COMMENT
from physaudit.fitness import residuals
from physaudit.fitness.formal import along, any_motion
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative
from physaudit.formula.parser import parse
from physaudit.mechanics.catalogue import system
from physaudit.mechanics.simulation import simulate
from physaudit.mechanics.system import from_rates
from physaudit.mechanics.trajectory import Array, Trajectory
from physaudit.recordings.loading import load
from physaudit.review.claims import CONDITIONAL, HOLDS, NOT_CHECKABLE, claim
from physaudit.review.evidence import Evidence

RECORDING = "schmidt-lipson/real_linear_h_1.txt"

SCHEMES: dict[str, Callable[[Array, Array], Array]] = {
    "forward differences": lambda z, t: np.append(np.diff(z) / np.diff(t), np.nan),
    "backward differences": lambda z, t: np.append(np.nan, np.diff(z) / np.diff(t)),
    "interpolating spline": lambda z, t: np.asarray(CubicSpline(t, z)(t, 1), dtype=float),
}


def recorded(evidence: Evidence, derivatives: str = "central") -> Trajectory:
    return load(evidence.recording(RECORDING), derivatives=derivatives).trajectory()


def differentiated(data: Trajectory, scheme: Callable[[Array, Array], Array]) -> Trajectory:
    """The data with rates by another scheme, less the end rows that it may not reach."""
    assert data.time is not None
    return replace(data, rates={z: scheme(data.values[z], data.time) for z in data.rates})[1:-1]


@claim(
    "oscillator-solution",
    COMMENT.states("Section 4"),
    "x = A cos(ωt + φ) solves x'' = −ω²x, whose Hamiltonian is v²/2 + ω²x²/2.",
    expect=HOLDS,
)
def test_the_oscillator(evidence: Evidence) -> None:
    position = parse("A*cos(omega*t + phi)")
    acceleration = derivative(derivative(position, "t"), "t")
    evidence.in_favour.equal(
        "The second derivative is −ω²x.", acceleration, -parse("omega^2") * position, called="x''"
    )
    H = along(parse("v^2/2 + omega^2*x^2/2"), from_rates("x = v; v = -omega^2*x").rates)
    evidence.in_favour.equal(
        "That H generates the equation, with v as the momentum.",
        residuals.hamilton_q(H, "x", "v") ** 2 + residuals.hamilton_p(H, "x", "v") ** 2,
        called="HQ^2 + HP^2",
    )


@claim(
    "experiment-optimum",
    COMMENT.states("Section 4"),
    "On the tracked oscillator, HFit is highest at (α, β, γ) = (0.5, 0, 3).",
    expect=CONDITIONAL,
    headline="The experiment's optimum (0.5, 0, 3) is reproduced, on a coarse grid.",
)
def test_optimum(evidence: Evidence) -> None:
    data = recorded(evidence)
    grid = product(np.arange(-2, 5) / 4, np.arange(-1, 2) / 4, np.arange(-4, 25) / 4)
    evidence.provided("The parameters are sought on a coarse grid, or rounded.").computed(
        "In steps of 0.25, over −0.5 ≤ α ≤ 1, |β| ≤ 0.25 and −1 ≤ γ ≤ 6, the best is (0.5, 0, 3).",
        max(grid, key=lambda point: fit.hfit(data, point)) == PRINTED_OPTIMUM,
    )

    schemes = {"central differences": data}
    schemes |= {name: differentiated(data, scheme) for name, scheme in SCHEMES.items()}
    schemes["smoothing spline"] = recorded(evidence, "spline")
    optima = {name: fit.optimum(each) for name, each in schemes.items()}
    best = optima["central differences"]
    evidence.against.computed(
        f"Off the grid, ({best[0]:.3f}, {round(best[1], 4) + 0:.4f}, {best[2]:.3f}) is better: its "
        f"HFit is {fit.hfit(data, best):.4f} against {fit.hfit(data, PRINTED_OPTIMUM):.4f}. This "
        "is "
        "the best that a local search found, not a certified global optimum.",
        fit.hfit(data, best) > fit.hfit(data, PRINTED_OPTIMUM) + 0.01,
    )
    gammas = [gamma for _, _, gamma in optima.values()]
    evidence.besides.computed(
        f"The derivative scheme moves γ between {min(gammas):.2f} and {max(gammas):.2f}. Under "
        "every "
        "scheme the optimum rounds to the printed one.",
        all(tuple(np.round(point * 4) / 4) == PRINTED_OPTIMUM for point in optima.values()),
    )
    evidence.table(
        "The continuous optimum under each derivative scheme:",
        [
            {
                "Derivatives": name,
                "α": f"{point[0]:.3f}",
                "β": f"{round(point[1], 4) + 0:.4f}",
                "γ": f"{point[2]:.3f}",
                "HFit": f"{fit.hfit(schemes[name], point):.3f}",
                "HFit at (0.5, 0, 3)": f"{fit.hfit(schemes[name], PRINTED_OPTIMUM):.3f}",
            }
            for name, point in optima.items()
        ],
    )
    evidence.figure(
        "Figure 1 redrawn, with α = r − s, β = r − 2s and γ = 5r/2 + s. The ring marks the printed "
        "peak. Eq. 2 is flat, Eq. 6 has a ridge, and HFit has a peak. Eqs. 2 and 6 are averaged "
        "over their defined rows; in the white cell, f = 0, no row is defined.",
        fit.figure_1(data, "Three fitnesses on Schmidt and Lipson's tracked oscillator"),
    )


@claim(
    "slice-through-optimum",
    COMMENT.states("Section 4"),
    "The plotted slice passes through (0.5, 0, 3), at r = 1 and s = 0.5.",
    expect=HOLDS,
)
def test_slice(evidence: Evidence) -> None:
    at_peak = dict(zip("rs", PRINTED_PEAK, strict=True))
    parameters = {name: substitute(parse(f), at_peak) for name, f in fit.SLICE.items()}
    evidence.in_favour.equal(
        "There the formula is exactly v²/2 + 3x².",
        substitute(fit.FAMILY, parameters),
        "v^2/2 + 3*x^2",
    )


@claim(
    "slice-peak",
    COMMENT.states("Section 4"),
    "On the slice, HFit peaks at r = 1 and s = 0.5.",
    expect=CONDITIONAL,
)
def test_peak(evidence: Evidence) -> None:
    data = recorded(evidence)
    scores = fit.landscape("hfit", data)
    row, column = np.unravel_index(scores.argmax(), scores.shape)
    evidence.provided("The slice is sampled on a grid.").computed(
        "In steps of 0.1 in r and 0.05 in s, the peak is at (1, 0.5).",
        (R[column], S[row]) == PRINTED_PEAK,
    )
    peak = minimize(lambda p: -fit.hfit(data, fit.on_slice(*p)), PRINTED_PEAK, method="Nelder-Mead")
    evidence.against.computed(
        f"Between grid points, ({peak.x[0]:.2f}, {peak.x[1]:.2f}) is higher.",
        -peak.fun > scores.max() + 0.01,
    )


@claim(
    "slice-pairing-flat",
    COMMENT.states("Section 4"),
    "On the slice, the fitness of Eq. 2 is flat. (This does not test Schmidt and Lipson's fitness "
    "for one degree of freedom, which Section 3 says has plain partial derivatives.)",
    expect=CONDITIONAL,
)
def test_flat_on_the_slice(evidence: Evidence) -> None:
    data = recorded(evidence)
    scores = fit.landscape("pairing", data)
    evidence.provided("Rows where Eq. 1 divides by zero are left out, and so is f = 0.").computed(
        f"At the other {scores.size - 1} grid points, Eq. 2 is 0 to within 10⁻⁹.",
        np.max(np.abs(scores.ravel()[1:])) < 1e-9,
    )
    at_peak = fit.scored("pairing", data, PRINTED_OPTIMUM)
    evidence.against.computed(
        "The positions are whole numbers, so their differences are sometimes 0. Even at the "
        f"printed peak, {at_peak.undefined_rows} of {at_peak.rows} rows are undefined.",
        at_peak.undefined_rows > 0,
    )


@claim(
    "slice-ratio-optimum",
    COMMENT.states("Section 4"),
    "The fitness of Eq. 6 is also best at those parameters.",
    expect=CONDITIONAL,
)
def test_ratio_on_the_slice(evidence: Evidence) -> None:
    data = recorded(evidence)
    plus = fit.scored("ratio-plus", data, PRINTED_OPTIMUM)
    evidence.provided("The sign is plus, undefined rows are left out, and ties count.").computed(
        f"No grid point beats the printed peak's {plus.value_on_defined_rows:.4f}, which leaves "
        "out "
        f"{plus.undefined_rows} undefined rows.",
        np.nanmax(fit.landscape("ratio-plus", data)) < plus.value_on_defined_rows + 1e-9,
    )
    motion = any_motion("x", "v")
    evidence.against.equal(
        "Eq. 6 ignores the scale of f, so the whole line r = 2s ties: it is a ridge, not a peak.",
        residuals.ratio_plus(along(parse("c") * fit.FAMILY, motion), "x", "v"),
        residuals.ratio_plus(along(fit.FAMILY, motion), "x", "v"),
    )
    minus, flipped = (
        fit.scored("ratio-minus", data, (0.5, 0, g)).value_on_defined_rows for g in (3, -3)
    )
    evidence.against.computed(
        f"With the minus sign, γ = −3 scores {flipped:.4f} and γ = 3 only {minus:.4f}.",
        flipped > minus,
    )


@claim(
    "figure-1",
    COMMENT.states("Figure 1"),
    "The printed figure shows these fitnesses.",
    expect=NOT_CHECKABLE,
)
def test_printed_figure(evidence: Evidence) -> None:
    evidence.not_checkable("Only the Comment's text was at hand, without the picture.")


@claim(
    "experiment-simulated",
    COMMENT.prompts("Section 4"),
    "On a simulated oscillator with ω² = 6, the same experiment recovers the Hamiltonian.",
    expect=HOLDS,
)
def test_simulation(evidence: Evidence) -> None:
    oscillator = system("harmonic-oscillator").with_values({"m": 1, "k": 6})
    orbit = simulate(oscillator, rows=600, duration=20, start={"x": 1, "v": 0.5})
    data = differentiated(orbit, np.gradient)
    best = fit.optimum(data)
    evidence.in_favour.computed(
        f"This is a simulation, not the recording. From central differences, HFit is highest at "
        f"α = {best[0]:.2f}, β = {round(best[1], 2) + 0:.2f}, γ = {best[2]:.2f}.",
        np.allclose(best, PRINTED_OPTIMUM, atol=0.01),
    )
    evidence.in_favour.equal("That is the Hamiltonian.", energy(oscillator), "v^2/2 + 3*x^2")
    evidence.figure(
        "Figure 1 on simulated data.", fit.figure_1(data, "SIMULATION: not the tracked oscillator")
    )
