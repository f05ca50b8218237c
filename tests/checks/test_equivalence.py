"""`equiv`."""

import pytest
import sympy

from physaudit import InputError, equiv


@pytest.mark.parametrize(
    ("first", "second", "up_to", "relation"),
    [
        ("1/0.0005", "2000", None, "F = G"),
        ("tan(x/2)", "sin(x)/(1 + cos(x))", None, "F = G"),
        ("3*x^2 + 3*v^2", "(x^2 + v^2)/7", "scale", "F = 21*G"),
        ("sqrt(2)*sin(x)^2", "1 - cos(2*x)", "scale", "F = sqrt(2)/2*G"),
        ("0", "x - x", "scale", "F = G"),
        ("2*F", "F", "scale", "F_ = 2*G"),
        ("5 - 3*v^2 + 6*cos(x)", "v^2/2 - cos(x)", "affine", "F = -6*G + 5"),
        ("log(x/2)", "log(x)", "affine", "F = G - log(2)"),
        ("2", "3", "affine", "F = G - 1"),
        ("x^2", "x", "function", "F = G**2"),
        ("x", "x^2", "function", "G = F**2"),
        ("x^2", "x^3", "function", "F = abs(G)**(2/3)"),
        ("x^4 + 2*x^2*v^2 + v^4", "x^2 + v^2", "function", "F = G**2"),
        ("exp(v^2 - 2*cos(x))", "v^2/2 - cos(x)", "function", "F = exp(2*G)"),
        ("x*y*exp(-x - y)", "log(x) + log(y) - x - y", "function", "F = exp(G)"),
        ("sin(x + exp(x))", "x + exp(x)", "function", "F = sin(G)"),
        ("1/(y + x - log(x) - log(y))", "x - log(x) + y - log(y)", "function", "F = 1/G"),
        ("x^2 - 2*x*log(x) + log(x)^2", "x - log(x)", "function", "F = G**2"),
        ("v^2 - x^2 + x*v", "v^2 - x^2", "gauge", "F = G + d/dt (x**2/2)"),
        ("v^2 + t*cos(x)*v + sin(x)", "v^2", "gauge", "F = G + d/dt (t*sin(x))"),
        ("w^2 + cos(th)", "w^2 - g*(1 - cos(th)/g)", "gauge", "F = G + d/dt (g*t)"),
        ("x*y_dot", "-y*x_dot", "gauge", "F = G + d/dt (x*y)"),
        ("exp(x^2)*v", "0", "gauge", "F = G + v*exp(x**2), adding a total time derivative"),
    ],
)
def test_equivalent_and_by_which_map(first, second, up_to, relation):
    result = equiv(first, second, up_to)
    assert (result.verdict, result.reason) == ("equivalent", relation)
    assert result.inverse == relation.startswith("G")


@pytest.mark.parametrize(
    ("first", "second", "up_to"),
    [
        ("x + 0.004*y^3", "x", None),
        ("sqrt(x^2)", "x", None),
        ("sqrt(-4)", "2", None),
        ("log(x)", "log(-x)", "scale"),
        ("abs(x)", "x", "scale"),
        ("x + 1e-20", "x", "scale"),
        ("m*v^2", "v^2", "scale"),
        ("0", "x", "scale"),
        ("x", "0", "scale"),
        ("x^2", "x", "affine"),
        ("x + abs(x)/x", "x", "affine"),
        ("1", "x", "affine"),
        ("x", "1", "function"),
        ("1", "x", "function"),
        ("x^2 + v^2", "x^2 + 2*v^2", "function"),
        ("x^2", "(x - 1)^2", "function"),
        ("sin(x)", "cos(x)", "function"),
        ("x^2", "(x - 0.3)^2", "function"),
        ("2*v^2", "v^2", "gauge"),
        ("vx^2 + y", "vx^2", "gauge"),
        ("x*vy", "y*vx", "gauge"),
        ("x", "0", "gauge"),
    ],
)
def test_different(first, second, up_to):
    assert equiv(first, second, up_to).verdict == "different"


def test_what_is_defined_nowhere_is_equivalent_to_nothing():
    assert equiv("sqrt(-4)", "sqrt(-4)").verdict == "undecided"


@pytest.mark.parametrize(("extra", "edge"), [("abs(v)", "v = 0"), ("sign(x)", "x = 0")])
def test_a_step_in_momentum_or_potential_is_no_gauge(extra, edge):
    result = equiv(f"v^2 + {extra}", "v^2", "gauge")
    assert result.verdict == "undecided"
    assert result.reason.endswith(edge)


def test_a_gauge_may_have_a_corner():
    assert equiv("v^2 + v*sign(x)", "v^2", "gauge").verdict == "equivalent"


def test_a_difference_that_parameters_may_explain_points_to_vars():
    (note,) = equiv("m*v^2 + k*x^2", "v^2 + k*x^2/m", "scale").notes
    assert "--vars" in note


def test_differing_domains_are_stated():
    assert str(equiv("log(x^2)", "2*log(x)")).splitlines() == [
        "equivalent: F = G",
        "wherever x > 0",
        "note: G may be undefined where F has a value",
    ]


def test_a_map_may_not_narrow_the_domain():
    assert equiv("x^3", "x^2", "function").reason == "G = abs(F)**(2/3)"


def test_parameters_and_signs():
    assert equiv("m*v^2 + k*x^2", "v^2 + k*x^2/m", "scale", variables="x,v").reason == "F = m*G"
    assert equiv("sqrt(m^2)", "m", positive=["m"]).verdict == "equivalent"
    assert equiv("x^2", "(x + 1)^2", "function", positive="x").verdict == "equivalent"
    assert equiv("y^2 + x*y", "y^2", "gauge", coords="x:y").verdict == "equivalent"


def test_sympy_expressions():
    x = sympy.Symbol("x")
    assert equiv(sympy.sin(2 * x), sympy.sin(x) * sympy.cos(x), "scale").to_json()["map"] == "2*G"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"up_to": "sign"}, "there are: scale"),
        ({"up_to": "gauge"}, "--coords"),
        ({"up_to": "gauge", "coords": "a:a"}, "named twice"),
        ({"up_to": "scale", "variables": "x"}, "in neither formula"),
        ({"positive": "m"}, "in neither formula"),
        ({"time_limit": 0}, "time limit"),
    ],
)
def test_bad_input(options, message):
    with pytest.raises(InputError, match=message):
        equiv("a*b", "a", **options)


def test_command(cli):
    same = cli("equiv", "-2*x", "x", "--up-to", "scale", "--json")
    assert (same.status, same.json["verdict"], same.json["map"]) == (0, "equivalent", "-2*G")
    other = cli("equiv", "sqrt(x^2)", "x")
    assert (other.status, other.out) == (1, "different: F - G is 2 at x = -1\n")
    assert cli("equiv", "1/0", "1/0").status == 3
    assert cli("equiv", "9^9^9", "x").status == 2
