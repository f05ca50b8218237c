"""The inputs of the vectors. Each scenario becomes one case for every fitness that it suits."""

from dataclasses import dataclass
from random import Random

from flint import ctx

from physaudit.fitness.definitions import MSE, Fitness
from physaudit.formula.arithmetic import evaluate
from physaudit.formula.balls import BALLS, ball
from physaudit.formula.parser import parse
from physaudit.mechanics.trajectory import Pairs, state_order
from physaudit.oracle.cases import TARGET, Case, as_delivered
from physaudit.oracle.expected import FINE_BITS

# These names sort into the order of the state, so listing, sorting and the Comment all agree.
ONE: Pairs = (("q", "v"),)
TWO: Pairs = (("q1", "v1"), ("q2", "v2"))
THREE: Pairs = (*TWO, ("q3", "v3"))
INPUTS = ("t", "a", "v0")
"""What `mse` predicts the target from."""


@dataclass(frozen=True)
class Scenario:
    """Rows of arbitrary numbers, then changed by assignments such as "v = 0; q' = v"."""

    id: str
    purpose: str
    formula: str
    pairs: Pairs = ONE
    everywhere: str = ""
    once: str = ""
    """Assignments for the middle row alone."""
    rows: int = 3

    def case(self, fitness: Fitness) -> Case:
        state = state_order(self.pairs)
        names = state or (*INPUTS, TARGET)
        rng = Random(self.id)
        rows = []
        for index in range(self.rows):
            row = {name: _arbitrary(rng) for name in (*names, *(f"{z}'" for z in state))}
            _assign(row, self.everywhere)
            _assign(row, self.once if index == self.rows // 2 else "")
            rows.append(row)
        formula = as_delivered(parse(self.formula))
        assert formula is not None, f"sympy keeps rewriting {self.formula}"
        values = {z: [row[z] for row in rows] for z in names}
        rates = {z: [row[f"{z}'"] for row in rows] for z in state}
        return Case(f"{fitness.name}/{self.id}", formula, values, rates, self.pairs)


def _arbitrary(rng: Random) -> float:
    """Two decimals, from 0.25 to 3 in size. Only `random()` is the same in every Python."""
    return round(0.25 + 2.75 * rng.random(), 2) * (1 if rng.random() < 0.5 else -1)


def _assign(row: dict[str, float], assignments: str) -> None:
    for assignment in filter(None, assignments.split(";")):
        name, formula = assignment.split("=")
        with ctx.workprec(FINE_BITS):  # unlike libm, balls round alike on every machine
            value = evaluate(parse(formula), {z: ball(row[z]) for z in row}, BALLS)
        row[name.strip()] = float(value)


def _scaled(factor: str, names: str) -> str:
    return ";".join(f"{name} = {factor}*{name}" for name in names.split())


ENERGY, LAGRANGIAN = "v^2/2 + 3*q^2/2", "v^2/2 - 3*q^2/2"
OSCILLATES = "q' = v; v' = -3*q"
SPRINGS = "(v1^2 + v2^2)/2 {0} (q1^2 + (q2 - q1)^2/2 + 2*q2^2)"
COUPLED = "q1' = v1; q2' = v2; v1' = q2 - 3*q1; v2' = q1 - 5*q2"
DOUBLE = "v1^2 + v2^2/2 + v1*v2*cos(q1 - q2) {0} (2*cos(q1) + cos(q2))"
CHAIN = "(v1^2 + 2*v2^2 + 3*v3^2)/2 + q1^2 + (q2 - q1)^2 + (q3 - q2)^4/4"
TRIPLE = "3*v1^2 + 2*v2^2 + v3^2 + 4*v1*v2*cos(q1 - q2) + 2*v2*v3*cos(q2 - q3) + v1*v3*sin(q3)"
MIXED = "q*v^2 + q^3/3 + 2*v"

# fmt: off
MOTIONS = [
    Scenario("one-row", "The mean of a single row.", MIXED, rows=1),
    Scenario("two-rows", "Dividing by N, not by N - 1.", MIXED, rows=2),
    Scenario("many-rows", "Every row counts once.", MIXED, rows=24),
    Scenario("off-orbit", "Rates are data: dq/dt need not equal v.", ENERGY),
    Scenario("energy", "The true energy on its orbit: 0/0 in Eq. 2.", ENERGY, ONE, OSCILLATES),
    Scenario("lagrangian", "The true Lagrangian on its orbit.", LAGRANGIAN, ONE, OSCILLATES),
    Scenario("near-energy", "Residuals near 1e-5.", "v^2/2 + 1.50001*q^2", ONE, OSCILLATES),
    Scenario("multiple", "A multiple is scored as it is.", f"({ENERGY})/7", ONE, OSCILLATES),
    Scenario("gauge", "A total derivative is added.", f"{LAGRANGIAN} + q*v", ONE, OSCILLATES),
    Scenario("pendulum", "A nonlinear force.", "v^2/2 - 5*cos(q)", ONE, "q' = v; v' = -4*sin(q)"),
    Scenario("variable-mass", "A mixed second derivative.", "(1 + q^2)*v^2/2 - q^4"),
    Scenario("relativistic", "Not quadratic in v.", "-sqrt(1 - v^2) - q^2", ONE, "v = v/4"),
    Scenario("quotient", "The quotient rule.", "(q + 2*v)/(1 + q^2*v^2)"),
    Scenario("functions", "The chain rule.", "exp(q/2)*sin(v) + log(1 + q^2) + atan(v*q)"),
    Scenario("more-functions", "Rarer functions.", "tan(q/3) + cosh(v)*tanh(q/2) + asin(v/4)"),
    Scenario("powers", "Other exponents.", "q^(3/2)*v^3 + 2^v + q^(-2)", ONE, "q = abs(q)"),
    Scenario("linear", "Derivatives are constants, not columns.", "2*q - 3*v"),
    Scenario("constant", "No derivative at all: 0/0 in a ratio.", "3"),
    Scenario("coordinate-only", "f lacks the velocity.", "q^3 + q"),
    Scenario("velocity-only", "f lacks the coordinate.", "v^3 + v"),
    Scenario("turning-point", "v = dq/dt = 0 on one row.", ENERGY, once="v = 0; q' = 0"),
    Scenario("no-force", "dv/dt = 0 on one row.", MIXED, once="v' = 0"),
    Scenario("at-rest", "Both rates are zero on one row: 0/0.", MIXED, once="q' = 0; v' = 0"),
    Scenario("level-in-q", "df/dq = 0 on one row.", ENERGY, once="q = 0"),
    Scenario("critical-point", "The gradient is zero on one row.", ENERGY, once="q = 0; v = 0"),
    Scenario("conserved-once", "df/dt = 0 exactly on one row.", ENERGY,
             once="q = 1; v = 3; q' = 2; v' = -2"),
    Scenario("pole", "f divides by zero on one row.", "v^2/2 + 1/q", once="q = 0"),
    Scenario("zero-over-zero", "f is 0/0 on one row.", "v^2 + sin(q)/q", once="q = 0"),
    Scenario("negative-log", "f is undefined on one row, where its derivatives look finite.",
             "v^2/2 + log(q)", ONE, "q = abs(q)", "q = -2"),
    Scenario("negative-root", "f is not real on one row.", "v^2 + v*sqrt(q)", ONE, "q = abs(q)",
             "q = -4"),
    Scenario("nowhere-defined", "No row is defined.", "v^2 + log(q)", ONE, "q = -abs(q)"),
    Scenario("cusp", "f is finite, its slope is not.", "v^2 + sqrt(q)", ONE, "q = abs(q)", "q = 0"),
    Scenario("kink", "f has no slope on one row.", "sqrt(q^2 + v^2)", once="q = 0; v = 0"),
    Scenario("huge", "Samples near 1e20.", ENERGY, ONE, _scaled("1e20", "q v q' v'")),
    Scenario("tiny", "Samples near 1e-20.", ENERGY, ONE, _scaled("1e-20", "q v q' v'")),
    Scenario("small", "Samples near 1e-7.", ENERGY, ONE, _scaled("1e-7", "q v q' v'")),
    Scenario("stiff", "Scales 1e4 apart.", MIXED, ONE, _scaled("1e4", "v v'")),
    Scenario("overflow", "f passes float64's range on one row.", "v^2 + exp(q)", once="q = 800"),
    Scenario("underflow", "A term of f vanishes in float64.", "v^2 + exp(q)", once="q = -800"),
    Scenario("springs-energy", "A true energy in two degrees.", SPRINGS.format("+"), TWO, COUPLED),
    Scenario("springs-lagrangian", "Its Lagrangian.", SPRINGS.format("-"), TWO, COUPLED),
    Scenario("double-pendulum", "Velocities are coupled.", DOUBLE.format("-"), TWO),
    Scenario("magnetic", "The mixed Hessian is not symmetric.",
             "v1^2 + v2^2/2 + q1^2*v2 - 3*q2*v1", TWO),
    Scenario("angular-momentum", "It solves Eq. 6 on any data.", "q1*v2 - q2*v1", TWO,
             "q1' = v1; q2' = v2"),
    Scenario("absent-variable", "f lacks q2.", "v1^2*q1 + q1^2*v2^2", TWO),
    Scenario("absent-degree", "f lacks q2 and v2.", "v1^2/2 + q1^4", TWO),
    Scenario("one-pair-fails", "One rate is zero on one row.", DOUBLE.format("+"), TWO,
             once="q2' = 0"),
    Scenario("best-pair-fails", "The best pair is undefined on one row.", "q1*v2 - q2*v1", TWO,
             "q1' = v1; q2' = v2", "q1' = 0; q2' = 0"),
    Scenario("best-minus-fails", "The same, for the minus sign.", "q1*v2 + q2*v1", TWO,
             "q1' = v1; q2' = v2", "q1' = 0; q2' = 0"),
    Scenario("collision", "A pole in two degrees.", "v1^2 + v2^2 + 1/(q1 - q2)", TWO,
             once="q2 = q1"),
    Scenario("chain", "Three degrees of freedom.", CHAIN, THREE, rows=2),
    Scenario("triple-pendulum", "Three coupled velocities.", TRIPLE, THREE, rows=2),
]

NAMINGS = [
    Scenario("other-names", "Names carry no meaning.", "theta*p^2 + cos(theta)", (("theta", "p"),)),
    Scenario("crossed-names", "Only `pairs` says what goes with what.", "x*u^2 + z*w^3 + u*w*z",
             (("z", "u"), ("x", "w"))),
]

FALL = "a*t^2/2 + v0*t"
PREDICTIONS = [
    Scenario("one-row", "The mean of a single row.", FALL, (), rows=1),
    Scenario("two-rows", "Dividing by N, not by N - 1.", FALL, (), rows=2),
    Scenario("many-rows", "Every row counts once.", FALL, (), rows=24),
    Scenario("exact", "The true law.", FALL, (), f"y = {FALL}"),
    Scenario("near", "Errors near 1e-5.", FALL, (), f"y = {FALL} + y/1e5"),
    Scenario("biased", "A constant error is an error.", FALL, (), f"y = {FALL} + 3"),
    Scenario("outlier", "One large error dominates.", FALL, (), once="y = 1e4"),
    Scenario("constant", "The prediction is not a column.", "3", ()),
    Scenario("one-input", "f lacks two inputs.", "v0", ()),
    Scenario("order", "Subtraction and division keep their order.", "(t - a)/v0 - a/t", ()),
    Scenario("functions", "Named functions.", "exp(t/2)*sin(a) + log(1 + v0^2) + pi", ()),
    Scenario("powers", "Other exponents.", "t^(3/2) + 2^a - v0^(-2)", (), "t = abs(t)"),
    Scenario("zero-target", "The target is zero on one row.", FALL, (), once="y = 0"),
    Scenario("pole", "f divides by zero on one row.", "a + 1/t", (), once="t = 0"),
    Scenario("zero-over-zero", "f is 0/0 on one row.", "a/t", (), once="t = 0; a = 0"),
    Scenario("negative-log", "f is undefined on one row.", "log(t)", (), "t = abs(t)", "t = -2"),
    Scenario("negative-root", "f is not real on one row.", "sqrt(t)", (), "t = abs(t)", "t = -4"),
    Scenario("nowhere-defined", "No row is defined.", "log(t)", (), "t = -abs(t)"),
    Scenario("huge", "Samples near 1e20.", FALL, (), _scaled("1e20", "a v0 y")),
    Scenario("tiny", "Samples near 1e-20.", FALL, (), _scaled("1e-20", "a v0 y")),
    Scenario("tiny-divisor", "A divisor near 1e-20.", "a/t", (), _scaled("1e-20", "a t")),
    Scenario("overflow", "The square passes float64's range.", FALL, (), once="a = 1e200"),
]
# fmt: on


def scenarios_of(fitness: Fitness) -> list[Scenario]:
    """With other names, sorting the variables would change which of a pair is x."""
    if fitness is MSE:
        return PREDICTIONS
    return MOTIONS if fitness.divides else MOTIONS + NAMINGS
