"""Looks for the map that turns one formula, G, into another, F, or for points that rule it out.

Derivatives alone settle none of these questions: |x|/x has none, and is not constant. So each map
is read off from values, and then proved.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, combinations, count, islice, product

from physaudit.checks.jumps import jump
from physaudit.checks.triviality import any_path, euler_lagrange, is_constant
from physaudit.formula.arithmetic import substitute
from physaudit.formula.calculus import derivative, gradient, time_derivative
from physaudit.formula.tree import (
    FUNCTIONS,
    ONE,
    PI,
    ZERO,
    Apply,
    Formula,
    Symbol,
    call,
    nodes,
    symbols,
)
from physaudit.mechanics.system import TIME
from physaudit.mechanics.trajectory import Pairs
from physaudit.proof.domain import zero_of
from physaudit.proof.enclosure import Point, enclose
from physaudit.proof.inquiry import Inquiry
from physaudit.proof.outcomes import Outcome, Proved, Refuted, Undecided
from physaudit.proof.prover import normal
from physaudit.proof.solving import antiderivative, replaced, solution
from physaudit.proof.surface import zeros
from physaudit.proof.witness import PLAIN_NUMBERS

GRID = (*PLAIN_NUMBERS, PI, PI / 2, -PI / 2)
MAX_GRID_POINTS = 400
MAX_LEVELS = 4


@dataclass(frozen=True)
class Finding:
    """If proved, `statement` is the map. If refuted, it says what the witness's value is of."""

    outcome: Outcome
    statement: str = ""
    map: Formula | None = None
    """F in terms of the symbol G or, if `inverse`, G in terms of F."""
    inverse: bool = False


class Comparison:
    """F and G, as functions of some variables. Any other symbol is a constant parameter."""

    def __init__(self, F: Formula, G: Formula, variables: Sequence[str], inquiry: Inquiry) -> None:
        self.F, self.G, self.variables, self.inquiry = F, G, variables, inquiry
        self.both = zero_of(F, G)
        self.f, self.g = (_unused(name, self.both) for name in "FG")

    def exact(self) -> Finding:
        return self._test(self.g, "")

    def _test(self, mapped: Formula, lead: str) -> Finding:
        """Whether F is `mapped`, which is written in the symbol for G."""
        outcome = self.inquiry.decide(
            self.F - substitute(mapped, {self.g.name: self.G}) + self.both
        )
        if isinstance(outcome, Proved):
            return Finding(outcome, f"{self.f} = {mapped}", mapped)
        return Finding(outcome, f"{lead}{self.f - mapped}")

    def _at(self, formula: Formula, point: Point) -> Formula:
        """The value at a point, with the parameters left as symbols."""
        return self.inquiry.normal(substitute(self.inquiry.normal(formula), point))

    def _where_nonzero(self, formula: Formula) -> Point | Proved | Undecided:
        outcome = self.inquiry.decide(formula + self.both)
        if not isinstance(outcome, Refuted):
            return outcome
        return {name: x for name, x in outcome.point.items() if name in self.variables}

    def scale(self) -> Finding:
        return self._linear(ZERO, ZERO, [])

    def affine(self) -> Finding:
        base = self._where_nonzero(ONE)
        if isinstance(base, Proved | Undecided):
            return Finding(base)
        return self._linear(self._at(self.F, base), self._at(self.G, base), [base])

    def _linear(self, f0: Formula, g0: Formula, used: list[Point]) -> Finding:
        """Whether F − f0 = a·(G − g0), for a constant a that is not zero."""
        point = self._where_nonzero(self.G - g0)
        if isinstance(point, Undecided):
            return Finding(point)
        if isinstance(point, Proved):
            offset = self.inquiry.normal(f0 - g0)
            return self._test(_plus(self.g, offset), f"{self.g} is always {g0}, while ")
        places = " and ".join(_place(p) for p in [*used, point] if p)
        lead = f"only one map fits at {places}, and with it " if places else ""
        a = self._at((self.F - f0) / (self.G - g0), point)
        slope = self.inquiry.decide(a)
        if isinstance(slope, Undecided):
            return Finding(slope)
        if isinstance(slope, Proved):
            witness = self.inquiry.decide(substitute(self.G - g0, point))
            return Finding(witness, f"{self.f - f0} is 0 at {_place(point)}, where {self.g - g0}")
        return self._test(_plus(a * self.g, self.inquiry.normal(f0 - a * g0)), lead)

    def function(self) -> Finding:
        """Whether F = g(G) or G = g(F), for some g that is not constant."""
        dF, dG = (
            dict(zip(self.variables, gradient(f, self.variables), strict=True))
            for f in (self.F, self.G)
        )
        f, g = self.f, self.g
        minors = {
            f"∂{f}/∂{x}·∂{g}/∂{y} − ∂{f}/∂{y}·∂{g}/∂{x}": dF[x] * dG[y] - dF[y] * dG[x] + self.both
            for x, y in _enough_pairs(self.variables, dG, self.inquiry)
        }
        minor, dependence = self.inquiry.decide_all(minors)
        if isinstance(dependence, Refuted):
            return Finding(dependence, f"they vary independently: {minor}")

        linear = self.affine()
        if isinstance(linear.outcome, Proved):
            return linear
        flat = [is_constant(h, self.variables, self.inquiry) for h in (self.F, self.G)]
        if not all(isinstance(outcome, Refuted) for outcome in flat):
            if all(self._varies(self.inquiry.normal(h)) for h in (self.F, self.G)):
                return Finding(Undecided("one of them may be constant, at least piecewise"))
            return linear  # a constant is related only to constants
        reverse = Comparison(self.G, self.F, self.variables, self.inquiry)
        reverse.f, reverse.g = g, f
        for way in (self, reverse):
            for guess in way._guesses():
                if self.inquiry.is_defined(substitute(guess, {way.g.name: way.G}), self.both):
                    finding = way._test(guess, "")
                    if isinstance(finding.outcome, Proved):
                        return replace(finding, inverse=way is reverse)
        if (one := self._not_a_function()) and (other := reverse._not_a_function()):
            return Finding(one.outcome, f"{other.statement} is not 0; and {one.statement}")
        return Finding(Undecided("no function that relates them was found, nor a witness"))

    def _varies(self, formula: Formula) -> bool:
        return not set(symbols(formula)).isdisjoint(self.variables)

    def _guesses(self) -> Iterator[Formula]:
        """Candidates for g in F = g(G): from how F is written, or from a line through the space."""
        if not self._varies(written := replaced(self.F, self.G, self.g)):
            yield written
        for name in self.variables:  # an exponential, as in Lotka and Volterra's two invariants
            slopes = derivative(self.F, name) / derivative(self.G, name)
            if not self._varies(rate := self.inquiry.normal(slopes / self.F)):
                factor = self.inquiry.normal(self.F / call("exp", rate * self.G))
                yield from [] if self._varies(factor) else [factor * call("exp", rate * self.g)]
        for level, name in product(PLAIN_NUMBERS[1::-1], self.variables):
            line = {other: level for other in self.variables if other != name}
            if not self.inquiry.time_left:
                return
            F, G = (self.inquiry.normal(substitute(h, line)) for h in (self.F, self.G))
            if (x := solution(G, name, self.g, self.inquiry)) is not None:
                guess = self.inquiry.normal(substitute(F, {name: x}))
                yield from (guess, substitute(guess, {self.g.name: call("abs", self.g)}))
        yield from self._eliminations()

    def _eliminations(self) -> Iterator[Formula]:
        """G = x − log(x) cannot be solved for x, but it can for log(x), which F then loses."""
        unknown = _unused("u", self.both)
        for part in nodes(self.G):
            if isinstance(part, Apply) and part.op in FUNCTIONS and self.inquiry.time_left:
                G = replaced(self.G, part, unknown)
                if (value := solution(G, unknown.name, self.g, self.inquiry)) is not None:
                    guess = self.inquiry.normal(replaced(self.F, part, value))
                    yield from [] if self._varies(guess) else [guess]

    def _not_a_function(self) -> Finding | None:
        """Two points with the same G and different F."""
        names = symbols(self.both)
        ordered, levels = nodes(self.G + self.both), dict[float, list[Point]]()
        axes = [[x for x in GRID if self.inquiry.allows(name, x)] for name in names]
        for values in islice(product(*axes), MAX_GRID_POINTS):
            point = dict(zip(names, values, strict=True))
            if self.inquiry.time_left and (level := enclose(ordered, point)).is_finite():
                place = {name: point[name] for name in self.variables}
                levels.setdefault(round(float(level), 12), []).append(place)
        for a, b in chain.from_iterable(combinations(same, 2) for same in levels.values()):
            if not self.inquiry.time_left:
                break
            rise, run = (substitute(h, a) - substitute(h, b) for h in (self.F, self.G))
            witness = self.inquiry.decide(rise + zero_of(run))
            if isinstance(witness, Refuted) and isinstance(self.inquiry.decide(run), Proved):
                where = f"{self.g} is the same at {_place(a)} and at {_place(b)}"
                return Finding(witness, f"{where}, but the change in {self.f}")
        return self._off_the_grid([same[0] for same in levels.values()][:MAX_LEVELS])

    def _off_the_grid(self, places: list[Point]) -> Finding | None:
        """The same, with the second point sought anywhere on the level of G at the first."""
        for a in places:
            rise, run = (h - substitute(h, a) for h in (self.F, self.G))
            for zero in zeros(run, zero_of(rise), self.inquiry):
                if witness := zero.refutes(rise):
                    what = f"from {_place(a)}, {self.g} does not change, but the change in {self.f}"
                    return Finding(witness, what)
        return None

    def gauge(self, pairs: Pairs) -> Finding:
        """Whether F − G is a total time derivative, which is when no path at all feels it."""
        q, outcome = self.inquiry.decide_all(euler_lagrange(self.F - self.G, pairs))
        if not isinstance(outcome, Proved):
            what = f"the Euler-Lagrange expression of {self.f - self.g} for {q}"
            return Finding(outcome, what)
        difference = self.inquiry.normal(self.F - self.G)
        mapped = _plus(self.g, difference)
        potential = self._potential(difference, pairs)
        momenta = gradient(difference, [v for _, v in pairs])
        for part in [potential] if potential else [difference, *momenta]:
            if step := jump(part, partial(time_derivative, rates=any_path(pairs)), self.inquiry):
                return Finding(Undecided(f"they differ by a total derivative, but {step}"))
        if difference is ZERO:
            return Finding(outcome, f"{self.f} = {self.g}", mapped)
        if potential is None:
            return Finding(outcome, f"{self.f} = {mapped}, adding a total time derivative", mapped)
        return Finding(outcome, f"{self.f} = {self.g} + d/dt ({potential})", mapped)

    def _potential(self, difference: Formula, pairs: Pairs) -> Formula | None:
        """Λ(q, t) with dΛ/dt = difference, if it is easy to find."""
        inquiry = Inquiry(self.inquiry.positive, min(self.inquiry.time_left, 1) or 1e-9)
        rates = {q: Symbol(v) for q, v in pairs} | {TIME: ONE}
        potential = ZERO
        for name, rate in rates.items():
            rest = difference - time_derivative(potential, rates)
            slope = derivative(rest, rate.name) if isinstance(rate, Symbol) else rest
            if (part := antiderivative(slope, name, inquiry)) is None:
                return None
            potential = inquiry.normal(potential + part)
        verified = inquiry.decide(difference - time_derivative(potential, rates))
        defined = isinstance(verified, Proved) and inquiry.is_defined(potential, self.both)
        return potential if defined else None


def _enough_pairs(
    variables: Sequence[str], slopes: dict[str, Formula], inquiry: Inquiry
) -> list[tuple[str, str]]:
    """A variable on which G depends, with each of the others. Other minors follow from these."""
    pivot = next((x for x in variables if isinstance(inquiry.decide(slopes[x]), Refuted)), None)
    return [(pivot, y) for y in variables if pivot and y != pivot]


def _unused(name: str, formula: Formula) -> Symbol:
    taken = symbols(formula)
    return Symbol(next(name + "_" * n for n in count() if name + "_" * n not in taken))


def _place(point: Point) -> str:
    return "(" + ", ".join(f"{name} = {value}" for name, value in point.items()) + ")"


def _plus(a: Formula, b: Formula) -> Formula:
    """a + b, written as a difference if b starts with a minus sign."""
    return a - normal(-b) if str(b).startswith("-") else a + b
