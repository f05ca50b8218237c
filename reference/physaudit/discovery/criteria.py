"""What makes a formula a law of motion.

Each criterion divides a *residual* by a *scale*, and both are linear in the formula. So it is
blind to the formula's size, and a trivial formula, whose scale is zero, gets no score at all.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from physaudit.discovery.terms import factors, is_friction
from physaudit.discovery.windows import Windows
from physaudit.fitness.residuals import euler_lagrange, hamilton_p, hamilton_q
from physaudit.formula.floats import FLOATS, evaluate_floats
from physaudit.formula.jet import Jet
from physaudit.formula.parser import FormulaLike, parse
from physaudit.formula.tree import ONE, ZERO, Formula, Symbol, symbols
from physaudit.mechanics.trajectory import Array, Trajectory

EXACT = 1e-6
"""A relative error that counts as none. Below it lie the errors of estimating derivatives."""
UNCANCELLED = 0.4
"""Noise in an acceleration partly cancels against that in the force, but this share never does."""
VARYING_MASS = 8.0
"""Nats: as much as two simple terms."""
SPIKE = 200
"""A term that is this many times steeper somewhere than it typically is describes a few rows."""
FLATTEST, STEEPEST = 0.4, 12
"""Bounds on a constraint's typical gradient over its typical swing, which is about k for cos(k x).
The levels of a steeper formula pass close to any point. A flatter is a power of a constraint."""


@dataclass(frozen=True)
class Misfit:
    """How badly a formula does, and the least-squares problem that would improve it.

    The better formula has the least |weights · residual|² for a given sum of pull · scale.
    """

    error: float
    nats: float
    """To describe the residuals of one window, less what it would take with no law."""
    weights: Array
    pull: Array


class Balance(ABC):
    """Equations that a law must balance on every window."""

    start: tuple[Formula, ...] = ()
    """The terms that a search begins with."""
    floor = EXACT
    """The relative error that noise alone would leave. To do better is no merit."""

    def __init__(self, windows: Windows) -> None:
        self.windows, self.rows, self.centres = windows, windows.rows, windows.centres

    @abstractmethod
    def columns(self, term: Formula) -> tuple[Array, Array]:
        """The residual and the scale, each with one row for every window."""

    @abstractmethod
    def misfit(self, residual: Array, scale: Array) -> Misfit:
        """Not finite, or a LinAlgError, where the scale vanishes."""

    def is_physical(self, scale: Array) -> bool:
        return True

    def surcharge(self, term: Formula) -> float:
        """Nats, for a term that this kind of law seldom has."""
        return 0.0

    def _jet(self, term: Formula) -> Jet[Any]:
        return Jet(term, self.rows.values, self.rows.rates, FLOATS, order=1)

    def _table(self, f: Jet[Any], columns: Sequence[Any]) -> Array:
        """The columns side by side, with NaN wherever f itself is undefined."""
        nothing = np.zeros(len(next(iter(f.values.values())))) * f.value
        return np.column_stack([column + nothing for column in columns])

    @classmethod
    def fitness(
        cls,
        formula: FormulaLike,
        values: Mapping[str, Array],
        rates: Mapping[str, Array],
        pairs: Sequence[tuple[str, str]],
    ) -> float:
        """The criterion in the form that `vet` takes: minus the relative error, row by row."""
        rows = Trajectory(values, rates, tuple(pairs))
        with np.errstate(all="ignore"):
            balance = cls(Windows.pointwise(rows, len(rows)))
            try:
                return -balance.misfit(*balance.whole(parse(formula))).error
            except np.linalg.LinAlgError:
                return np.nan

    def whole(self, law: Formula) -> tuple[Array, Array]:
        """The columns of a finished law."""
        return self.columns(law)


class _Prediction(Balance):
    """The scale is a matrix that turns the residual into the error of the predicted rates."""

    def __init__(self, windows: Windows, predicted: Sequence[str]) -> None:
        super().__init__(windows)
        self.signal = windows.paces(predicted)
        self._floors = EXACT + UNCANCELLED * windows.noises(predicted)
        self.floor = float(self._floors.mean())

    def misfit(self, residual: Array, scale: Array) -> Misfit:
        count, equations = residual.shape
        inverse = np.linalg.inv(scale) / self.signal[:, None]
        errors = (inverse @ residual[..., None])[..., 0]
        covariance = errors.T @ errors / count
        root = np.linalg.cholesky(covariance + np.diag(self._floors**2))
        weights = np.linalg.inv(root) @ inverse / np.sqrt(count)
        force = weights.mT @ (weights @ residual[..., None])
        return Misfit(
            error=float(np.sqrt(np.trace(covariance) / equations)),
            nats=float(np.log(np.diag(root)).sum()),
            weights=weights,
            pull=force * (errors * self.signal)[:, None],
        )

    def _drag(self, term: Formula) -> Array:
        """∂F/∂v, for a term of the dissipation function."""
        F = self._jet(term.args[0])
        slopes = self._table(F, [F.partial(v) for _, v in self.rows.pairs])
        return self.windows.average(np.nan_to_num(slopes))  # |v| has no slope at rest


class Lagrangian(_Prediction):
    """The Euler-Lagrange residual over the mass matrix: the error of the predicted accelerations.

    A total derivative changes neither.
    """

    def __init__(self, windows: Windows) -> None:
        velocities = [v for _, v in windows.rows.pairs]
        super().__init__(windows, velocities)
        self.start = tuple(Symbol(v) ** 2 for v in velocities)
        # Where only one velocity changes, and at unit rate, d/dt ∂L/∂v is a column of the mass
        # matrix. Such rows are appended, so that one pass yields the residual and the matrix.
        probes = self.rows[np.repeat(self.centres, len(velocities))]
        units = {z: np.tile([z == v for v in velocities], len(windows)) for z in probes.variables}
        self._values = {z: np.append(self.rows.values[z], probes.values[z]) for z in units}
        self._rates = {z: np.append(self.rows.rates[z], unit) for z, unit in units.items()}

    def columns(self, term: Formula) -> tuple[Array, Array]:
        pairs = self.rows.pairs
        shape = len(self.windows), len(pairs), len(pairs)
        if is_friction(term):
            return self._drag(term), np.zeros(shape)
        L = Jet(term, self._values, self._rates, FLOATS)
        residual = self._table(L, [euler_lagrange(L, q, v) for q, v in pairs])
        mass = self._table(L, [L.partial_rate(v) for _, v in pairs])[len(self.rows) :]
        return self.windows.average(residual), mass.reshape(shape)

    def surcharge(self, term: Formula) -> float:
        """Equivalent Lagrangians tie on the data. Prefer the one with plain, separate masses.

        With one coordinate, any orbit lets a varying mass imitate a potential, so it costs most.
        """
        pairs = self.rows.pairs
        mixed = len(factors(term)) > 1 and any(v in symbols(term) for _, v in pairs)
        return mixed * VARYING_MASS / len(pairs) ** 2

    def is_physical(self, scale: Array) -> bool:
        """Kinetic energy is positive."""
        try:
            np.linalg.cholesky(scale)
        except np.linalg.LinAlgError:
            return False
        return True


class Hamiltonian(_Prediction):
    """Hamilton's equations. They fix the scale of H, so the term 1 stands for the rates."""

    start = (ONE,)

    def __init__(self, windows: Windows) -> None:
        super().__init__(windows, windows.rows.variables)
        self._measured = self._residual(ZERO)

    def _residual(self, term: Formula) -> Array:
        H = self._jet(term)
        sides = [side(H, q, p) for side in (hamilton_q, hamilton_p) for q, p in self.rows.pairs]
        return self.windows.average(self._table(H, sides))

    def columns(self, term: Formula) -> tuple[Array, Array]:
        count, equations = self._measured.shape
        scale = np.tile(np.eye(equations) * (term is ONE), (count, 1, 1))
        if is_friction(term):
            return np.pad(self._drag(term), ((0, 0), (equations // 2, 0))), scale
        return self._measured if term is ONE else self._residual(term) - self._measured, scale

    def whole(self, law: Formula) -> tuple[Array, Array]:
        return self._residual(law), self.columns(ONE)[1]


class _Level(Balance):
    """The motion stays on a level of f. The scale is f's gradient, so g(f) does as well as f.

    Only the part of the gradient that is at right angles to those of the known laws counts, so a
    function of the known laws has no scale.
    """

    flat = 0.05
    """This share of the typical squared gradient is added to each, since a level has flat spots."""

    def __init__(self, windows: Windows, known: Sequence[Formula], units: Array) -> None:
        super().__init__(windows)
        self._units, self._known = units, np.zeros((len(self.rows), len(units), 0))
        if known:
            normals = np.stack([self._gradient(self._jet(law)) for law in known], axis=-1)
            self._known = np.linalg.qr(np.nan_to_num(normals)).Q

    def _gradient(self, f: Jet[Any]) -> Array:
        return self._table(f, [f.partial(z) for z in self.rows.variables]) * self._units

    def _scale(self, f: Jet[Any]) -> Array:
        gradient = self._gradient(f)
        new = gradient - (self._known @ (self._known.mT @ gradient[..., None]))[..., 0]
        steepness = np.linalg.norm(gradient, axis=1)
        if steepness.max() > SPIKE * np.median(steepness):
            new *= np.nan
        return self.windows.average(new * (np.linalg.norm(new) > EXACT * np.linalg.norm(gradient)))

    def misfit(self, residual: Array, scale: Array) -> Misfit:
        squares = np.square(scale).sum(axis=1, keepdims=True)
        squares += self.flat * np.median(squares)
        error = float(np.sqrt(np.mean(residual**2 / squares)))
        weights = squares[..., None] ** -0.5
        return Misfit(error, float(np.log(np.hypot(error, self.floor))), weights, scale / squares)


class Conserved(_Level):
    """df/dt over the gradient: the share of the motion that crosses the levels of f."""

    def __init__(self, windows: Windows, known: Sequence[Formula] = ()) -> None:
        super().__init__(windows, known, windows.paces(windows.rows.variables))
        self.floor = EXACT + float(windows.noises(self.rows.variables).mean())

    def columns(self, term: Formula) -> tuple[Array, Array]:
        f = self._jet(term)
        change = sum(f.partial(z) * f.rate(z) for z in self.rows.variables)
        return self.windows.average(self._table(f, [change])), self._scale(f)


class Constraint(_Level):
    """f less its mean, over the gradient: the distance of the points from a level of f."""

    flat = 1e-3  # more would favour x⁴ − y², which is flat near the origin, over x² − y

    def __init__(self, windows: Windows, known: Sequence[Formula] = ()) -> None:
        columns = {z: windows.rows.values[z] for z in windows.rows.variables}
        super().__init__(windows, known, np.std(list(columns.values()), axis=1))
        shuffle = np.random.default_rng(0).permutation
        self._scrambled = {z: shuffle(column) for z, column in columns.items()}

    def columns(self, term: Formula) -> tuple[Array, Array]:
        f = self._jet(term)
        value = self.windows.average(self._table(f, [f.value]))
        elsewhere = np.ma.masked_invalid(evaluate_floats(term, self._scrambled))
        swing = self.windows.average(elsewhere.anom().filled(0)[:, None])
        return value - value.mean(), np.hstack([self._scale(f), swing])

    def whole(self, law: Formula) -> tuple[Array, Array]:
        """A finished constraint has had its level subtracted, and must be zero."""
        f = self._jet(law)
        return self.windows.average(self._table(f, [f.value])), self.columns(law)[1]

    def misfit(self, residual: Array, scale: Array) -> Misfit:
        """The last column of the scale is how f varies among mixed-up rows."""
        gradient, swing = scale[:, :-1], scale[:, -1]
        steepness = np.median(np.linalg.norm(gradient, axis=1))
        if not FLATTEST < steepness / np.median(abs(swing - np.median(swing))) < STEEPEST:
            raise np.linalg.LinAlgError
        misfit = super().misfit(residual, gradient)
        return replace(misfit, pull=np.pad(misfit.pull, ((0, 0), (0, 1))))


lagrangian_fitness = Lagrangian.fitness
hamiltonian_fitness = Hamiltonian.fitness
conserved_fitness = Conserved.fitness
constraint_fitness = Constraint.fitness
