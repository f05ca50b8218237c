"""vet finds the faults of unsound fitnesses, and none in sound ones, from behaviour alone."""

import json
import math
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import sympy

from physaudit import InputError, parse, vet
from physaudit.checks.beds import SYSTEMS, bed
from physaudit.checks.comparison import compare_built_in
from physaudit.checks.rivals import wrong_formulas
from physaudit.formula.floats import FLOATS
from physaudit.formula.jet import Jet

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples" / "fitnesses" / "conserved.py"
QUICK = ("harmonic-oscillator", "henon-heiles")
tree = cache(parse)


def jet(formula, values, rates):
    """Derivatives in plain floats, as a user would take them, but quicker than lambdify."""
    return Jet(tree(formula), values, rates, FLOATS)


def gradient(formula, values, rates):
    f = jet(formula, values, rates)
    return np.array([f.partial(z) + 0 * column for z, column in values.items()])


def terms(formula, values, rates):
    """Those of df/dt. An identity's are rounding noise here, where sympy's would be zero."""
    u = gradient(formula, values, rates) * np.array(list(rates.values()))
    return u if abs(u).max() > 1e-12 else 0 * u


def value(formula, values):
    return jet(formula, values, {}).value + 0 * next(iter(values.values()))


def plain(formula, values, rates, pairs):
    return -np.mean(terms(formula, values, rates).sum(axis=0) ** 2)


def normalised(formula, values, rates, pairs, kept=slice(None)):
    u = terms(formula, values, rates)[kept]
    return -np.sum(u.sum(axis=0) ** 2) / np.sum(u**2)


def cosine(formula, values, rates, pairs):
    lengths = np.linalg.norm([gradient(formula, values, rates), list(rates.values())], axis=1)
    return -np.mean(abs(terms(formula, values, rates).sum(axis=0)) / lengths.prod(axis=0))


def guarded(formula, values, rates, pairs):
    u = terms(formula, values, rates)
    if not u.any():
        raise ValueError("a constant")
    return -np.sum(u.sum(axis=0) ** 2) / (np.sum(u**2) + 1e-9)


def errors_cancel(formula, values, rates, pairs):
    u = terms(formula, values, rates)
    return -abs(u.sum()) / abs(u).sum()


def variance_within_an_orbit(formula, values, rates, pairs):
    steepness = np.mean(gradient(formula, values, rates) ** 2)
    return -np.var(value(formula, values)) / steepness if steepness else -math.inf


def variance_between_orbits(formula, values, rates, pairs):
    spread = np.var(value(formula, values))
    return plain(formula, values, rates, pairs) / spread if spread > 1e-12 else None


def euler_lagrange(formula, values, rates, pairs):
    f = jet(formula, values, rates)
    return np.array([f.partial_rate(v) - f.partial(q) + 0 * values[q] for q, v in pairs])


def by_inertia(formula, values, rates, pairs):
    accelerating = jet(formula, values, {v: rates[v] for _, v in pairs})
    inertia = sum(np.sum(accelerating.partial_rate(v) ** 2) for _, v in pairs)
    return -np.sum(euler_lagrange(formula, values, rates, pairs) ** 2) / inertia


def lfit(*arguments):
    return -np.mean(np.log1p(abs(euler_lagrange(*arguments)).sum(axis=0)))


def hfit(formula, values, rates, pairs):
    f = jet(formula, values, rates)
    errors = [abs(f.partial(v) - values[v]) + abs(f.partial(q) + rates[v]) for q, v in pairs]
    return -np.mean(np.log1p(sum(errors)))


def each_pair(residual, formula, values, rates):
    slopes = dict(zip(values, gradient(formula, values, rates), strict=True))
    return [
        -np.mean(np.log1p(abs(residual(slopes[x], slopes[y], rates[x] / rates[y]))))
        for x, y in combinations(values, 2)
    ]


def pairing(formula, values, rates, pairs):
    def residual(f_x, f_y, slope):
        return slope - (f_y + f_x * slope) / (f_x + f_y / slope)

    return np.min(each_pair(residual, formula, values, rates))


def ratio_plus(formula, values, rates, pairs):
    return np.nanmax(each_pair(lambda f_x, f_y, slope: f_y / f_x + slope, formula, values, rates))


def probes(vetting):
    return {finding.probe for finding in vetting.findings}


@pytest.fixture(scope="module")
def built_in():
    return {vetting.fitness: vetting for vetting in compare_built_in().vettings}


SOUND = {
    "normalised": normalised,
    "by the lengths of the gradient and the rates": cosine,
    "with a guarded denominator, raising on constants": guarded,
    "tiny": lambda *a: 1e-30 * normalised(*a),
    "offset": lambda *a: 1e6 + normalised(*a),
    "logarithmic, and infinite for the law": lambda *a: -np.log(-normalised(*a)),
    "pass or fail": lambda *a: float(normalised(*a) > -1e-24),
    "for one orbit at a time": variance_within_an_orbit,
    "for several orbits at once": variance_between_orbits,
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_fitness_has_no_finding(name):
    assert vet(SOUND[name], "conserved", systems=QUICK).findings == ()


def test_a_normalised_euler_lagrange_residual_is_sound():
    assert vet(by_inertia, "lagrangian").sound


UNSOUND = {
    "unnormalised": (plain, "trivial-wins scale-collapse"),
    "unnormalised, logarithmic": (lambda *a: -np.log(-plain(*a)), "trivial-wins scale-collapse"),
    "constants refused": (
        lambda *a: plain(*a) if terms(*a[:3]).any() else math.nan,
        "scale-collapse",
    ),
    "0/0 counts as perfect": (lambda *a: np.nan_to_num(normalised(*a)), "trivial-wins"),
    "constant": (lambda *_: 7, "flat trivial-wins impostor-wins"),
    "wrong sign": (lambda *a: -normalised(*a), "impostor-wins"),
    "rewards size": (lambda f, *a: normalised(f, *a) + sympy.count_ops(f), "impostor-wins"),
    "rewards magnitude": (lambda f, values, *_: np.std(value(f, values)), "impostor-wins"),
    "first pair only": (lambda *a: normalised(*a, kept=[0, len(a[3])]), "impostor-wins"),
    "errors cancel": (errors_cancel, "flat impostor-wins"),
    "biased": (
        lambda f, z, r, p: normalised(f, z, r | {p[0][0]: 1.3 * r[p[0][0]]}, p),
        "impostor-wins",
    ),
    "never defined": (lambda *_: math.nan, "truth-undefined"),
    "infinitely bad": (lambda *_: -math.inf, "truth-undefined"),
}


@pytest.mark.parametrize("name", UNSOUND)
def test_an_unsound_fitness_has_exactly_its_faults(name):
    fitness, faults = UNSOUND[name]
    vetting = vet(fitness, "conserved", systems=QUICK)
    assert probes(vetting) == set(faults.split())
    assert not vetting.sound


def test_the_direction_of_a_loss_matters():
    def loss(*arguments):
        return -normalised(*arguments)

    assert vet(loss, "conserved", lower_is_better=True, systems=QUICK[:1]).sound


def test_the_ga_finds_a_loophole_that_no_perturbation_reaches():
    def perfect_for_quotients(formula, *data):
        return normalised(formula, *data) if formula.is_polynomial() else 0

    (finding,) = vet(perfect_for_quotients, "conserved", systems=QUICK[1:]).findings[-1:]
    assert finding.probe == "impostor-wins"
    assert finding.witnesses[0].reason.startswith("bred by the GA")


def test_constraints_and_explicit_laws():
    def residual(formula, values, rates, pairs):
        return -np.mean(value(formula, values) ** 2)

    def distance(formula, values, rates, pairs):
        return residual(formula, values, rates, pairs) / np.mean(
            gradient(formula, values, rates) ** 2
        )

    def correlation(formula, values, rates, pairs):
        return np.corrcoef(value(formula, values), values["y"])[0, 1]

    assert probes(vet(residual, "constraint")) == {"trivial-wins", "scale-collapse"}
    assert vet(distance, "constraint").sound
    assert probes(vet(correlation, "explicit")) == {"impostor-wins"}


def test_it_rediscovers_the_faults_of_the_published_fitnesses(built_in):
    assert "flat" in probes(built_in["pairing"])
    assert probes(built_in["lfit"]) == {"trivial-wins", "scale-collapse"}
    (impostors,) = built_in["ratio-plus"].findings
    assert {witness.degrees_of_freedom for witness in impostors.witnesses} == {2}
    assert built_in["hfit"].sound


@pytest.mark.parametrize("fitness", [pairing, ratio_plus, lfit, hfit])
def test_a_users_own_version_gets_the_findings_of_the_built_in(fitness, built_in):
    reference = built_in[fitness.__name__.replace("_", "-")]
    assert probes(vet(fitness, reference.kind)) == probes(reference)


def test_information_is_kept_apart_from_findings(built_in):
    def affected(vetting):
        return {note.probe for note in vetting.information if note.depends}

    assert affected(built_in["hfit"]) == {"units", "coordinates"}
    assert affected(built_in["lfit"]) == {"units", "noise"}
    assert "turning-point" in affected(built_in["grouped"])
    assert {note.depends for note in built_in["pairing"].information} == {None}


def test_an_impostor_is_not_conserved_by_an_independent_calculation(built_in):
    (impostors,) = built_in["ratio-plus"].findings
    for witness in impostors.witnesses:
        for orbit in bed("conserved", witness.system, seed=5).orbits:
            assert np.ptp(value(witness.formula, orbit.values)) > 1e-3
            assert np.ptp(value(witness.law, orbit.values)) < 1e-6


@pytest.mark.parametrize(("kind", "name"), [(k, n) for k in SYSTEMS for n in SYSTEMS[k]])
def test_on_each_bed_the_law_and_its_equivalents_stand_and_wrong_formulas_fall(kind, name):
    testbed = bed(kind, name, 0)
    law = testbed.law
    equivalent = {
        "lagrangian": 3 * law + parse("*".join(testbed.system.pairs[0])),
        "explicit": law,
    }.get(kind, law + law**2)
    assert testbed.refutation(law) is testbed.refutation(equivalent) is None
    assert all(testbed.refutation(law + wrong) for wrong in wrong_formulas(testbed, 0))


def test_the_committed_comparison_is_not_stale(built_in):
    """Scores are left out: their last digits are rounding noise, which differs between machines."""

    def gist(vetting):
        faults = {
            finding["probe"]: [(w["system"], w["formula"]) for w in finding["witnesses"]]
            for finding in vetting["findings"]
        }
        return faults, {note["probe"]: note["depends"] for note in vetting["information"]}

    saved = json.loads((ROOT / "reports" / "vetting" / "vetting.json").read_text(encoding="utf-8"))
    assert {v["fitness"]: gist(v) for v in saved["fitnesses"]} == {
        name: gist(vetting.to_json()) for name, vetting in built_in.items()
    }, "run: physaudit vet --all --out reports/vetting"


def test_a_fitness_is_called_at_most_600_times():
    calls = []

    def counted(*arguments):
        calls.append(arguments[0])
        return plain(*arguments)

    vet(counted, "conserved")
    assert 100 < len(calls) <= 600


def test_the_command_on_the_examples(cli):
    one_system = "--as", "conserved", "--system", "oscillator", "--json"
    sound, unsound = (cli("vet", f"{EXAMPLES}:{f}", *one_system) for f in ("normalised", "plain"))
    assert (sound.status, sound.json["sound"], sound.json["findings"]) == (0, True, [])
    assert (unsound.status, unsound.json["sound"]) == (1, False)
    assert [f["probe"] for f in unsound.json["findings"]] == ["trivial-wins", "scale-collapse"]


def test_a_fitness_that_fails_is_a_finding_whose_message_stays_text(cli, tmp_path):
    source = "def f(formula, values, rates, pairs): raise ValueError('<b>a|b')"
    (tmp_path / "broken.py").write_text(source, encoding="utf-8")
    run = cli(
        "vet", f"{tmp_path / 'broken.py'}:f", "--as", "hamiltonian", "--out", tmp_path / "out"
    )
    assert run.status == 1
    assert "the fitness failed: ValueError: <b>a|b" in run.out
    assert r"ValueError: \<b\>a\|b" in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "name a built-in fitness"),
        (["lfit", "--all"], "--all takes no"),
        (["lfitt"], "unknown fitness"),
        (["mine.py"], "path.py:function"),
        ([f"{EXAMPLES}:plain"], "--as"),
        (["mse", "--as", "conserved"], "--as explicit"),
        (["lfit", "--lower-is-better"], "higher is better"),
        (["lfit", "--system", "lotka-volterra"], "not lotka-volterra"),
    ],
)
def test_bad_input_is_refused_in_one_line(cli, arguments, complaint):
    run = cli("vet", *arguments)
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1)
    assert complaint in run.err


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match="conserved, hamiltonian"):
        vet(plain, "energy")
