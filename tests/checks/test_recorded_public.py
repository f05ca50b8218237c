"""The known law of each outside recording holds, and a clearly wrong one fails."""

import pytest

from physaudit import check

C, L, ZERO = "conserved", "lagrangian", "constraint"


def double_pendulum(B, C, D, E, sign, names="o1 o2 w1 w2"):
    a, b, u, v = names.split()
    return f"{u}^2 + {B}*{v}^2 + {C}*{u}*{v}*cos({a}-{b}) {sign} ({D}*cos({a}) + {E}*cos({b}))"


SPRINGS = "(21*x1^2 + 22*(x2-x1)^2 + 23*(1-x2)^2)"
CARTS = "(59.64*x1^2/2 - 52.61*x1*x2 - 7024*x1 + 2.43*24.95*x2^2/2 + 2.43*2910*x2)"
CART_FIT = {"m": 2.43, "a": 85, "b": 155, "c": 85, "d": 20_300}
FILMED = "th1 th2 th1_dot th2_dot"
IBM = {"rate": 400, "let": "th1=atan2(c4-c2, c3-c1); th2=atan2(c6-c4, c5-c3)", "coords": "th1,th2"}
PASCO = {"runs": "1", "window": "2.5:10", "let": "th=Angle_Ch_1_2", "coords": "th"}
BASEBALL = {"sheet": "Baseball"}

# For each file and its options: the verdict, the kind or target, the formula, and what is fitted.
FILES = [
    ("circle_1", {}, [
        ("holds", ZERO, "x^2 + y^2 - 16"),
        ("trivial", C, "x^2 + y^2"),
        ("fails", ZERO, "x^2 + 2*y^2 - 16"),
    ]),
    ("sphere_1", {}, [
        ("holds", ZERO, "x^2 + a*y^2 + b*z^2 - r", {"a": 1, "b": 1, "r": 1}),
        ("trivial", C, "x^2 + y^2 + z^2"),
        ("fails", ZERO, "x^2 + y^2 - 1"),
    ]),
    ("linear_h_1", {}, [
        ("holds", C, "v^2 + k*(x-c)^2", {"k": 3, "c": 4.1333}),
        ("holds", L, "v^2 - 3*(x-4.1333)^2"),
        ("fails", C, "v^2 + 3*x^2"),
    ]),
    ("lienar_a_1", {}, [("holds", "a", "-3*x - 0.1*v + 12.4"), ("fails", "a", "-2.4*x + 9.9")]),
    ("pendulum_h_1", {}, [
        ("holds", C, "v^2/2 - 9.8*cos(o)"),
        ("holds", L, "v^2/2 + g*cos(o)", {"g": 9.8}),
        ("fails", L, "v^2/2 - 4.9*o^2"),
    ]),
    ("pendulum_a_1", {}, [("holds", C, "a^2/2 - 9.8*cos(o)")]),
    ("double_linear_h_1", {}, [
        ("holds", C, f"1.1*v1^2 + v2^2 + {SPRINGS}"),
        ("holds", L, f"m*v1^2 + v2^2 - {SPRINGS}", {"m": 1.1}),
        ("fails", C, "v1^2 + v2^2 + 21*x1^2 + 23*(1-x2)^2"),
    ]),
    ("double_pend_h_1", {}, [
        ("holds", C, double_pendulum(0.5, 1, 19.6, 9.8, "-")),
        ("holds", L, double_pendulum(*"BCDE", "+"), {"B": 0.5, "C": 1, "D": 19.6, "E": 9.8}),
        ("fails", L, double_pendulum(0.5, 0, 19.6, 9.8, "+")),
    ]),
    ("real_linear_h_1", {}, [
        ("holds", C, "v^2 + k*x^2", {"k": 6.22}),
        ("holds", L, "v^2 - 6.22*x^2"),
        ("fails", L, "v^2 - 7.5*x^2"),
    ]),
    ("real_linear_a_1", {}, [("holds", "a", "k*x", {"k": -6.035}), ("fails", "a", "-4*x")]),
    ("real_pend_h_1", {}, [
        ("holds", C, "v^2/2 - 1.285*cos(o)"),
        ("holds", L, "v^2/2 + 1.285*cos(o)"),
        ("holds", L, "v^2/2 + g*cos(o)", {"g": 1.33}),
        ("fails", C, "v^2/2 - 0.9*cos(o)"),
    ]),
    ("real_pend_a_1", {}, [("holds", "a", "-1.2625*sin(o)"), ("fails", "a", "-1.2625*o")]),
    ("real_pend_circle_1", {}, [
        ("holds", ZERO, "(x-a)^2 + (y-b)^2 - r", {"a": 77.82, "b": 104.08, "r": 71.96**2}),
        ("trivial", C, "(x-77.82)^2 + (y-104.08)^2"),
        ("fails", ZERO, "x^2 + y^2 - 108^2"),
    ]),
    ("real_double_linear_h_1", {}, [
        ("holds", C, f"v1^2/2 + 2.43*v2^2/2 + {CARTS}"),
        # These numbers come from velocity columns that understate the motion by up to 10%.
        ("undecided", L, f"v1^2/2 + 2.43*v2^2/2 - {CARTS}"),
        ("holds", L, "v1^2 + m*v2^2 - a*x1^2 + b*x1*x2 - c*x2^2 + d*(x1-x2)", CART_FIT),
        ("fails", L, "v1^2 + v2^2 - 60*(x1-118)^2 - 25*(x2+117)^2"),
    ]),
    ("real_double_pend_h_1", {}, [
        ("holds", C, double_pendulum(0.313, 0.79, 124.4, 45.5, "-")),
        ("holds", L, double_pendulum(0.313, 0.79, 124.4, 45.5, "+")),
        ("holds", L, double_pendulum(*"BCDE", "+"), {"B": 0.313, "C": 0.79, "D": 124.4, "E": 45.5}),
        ("fails", C, double_pendulum(0.313, 0.79, 90, 45.5, "-")),
    ]),
    *[
        (f"ibm-double-pendulum/{n}.csv", IBM, [
            ("holds", L, double_pendulum(0.075, 0.202, 137.5, 13.7, "+", FILMED)),
            ("holds", C, double_pendulum(0.075, 0.202, "D", 13.7, "-", FILMED), {"D": 137.5}),
            ("fails", L, double_pendulum(0.075, 0, 137.5, 13.7, "+", FILMED)),
        ])
        for n in (0, 1)
    ],
    ("lab/pasco_torsion_damped.csv", PASCO, [
        ("holds", C, "th_dot^2 + 20.1*th^2"),
        ("holds", L, "th_dot^2/2 - 20.1*th^2/2 - 1.09*th"),
        ("holds", C, "th_dot^2 + k*(th-c)^2", {"k": 20.1, "c": 0.022}),
        ("fails", C, "th_dot^2 + 14*th^2"),
    ]),
    ("lab/tracker_rolling_ball.txt", {}, [
        ("holds", C, "v^2 + 13.7*y"),
        ("holds", C, "v^2 + k*y", {"k": 13.7}),
        ("fails", C, "v^2 + 19.6*y"),
    ]),
    ("lab/loggerpro_video_pendulum.csv", {}, [
        ("holds", L, "X_dot^2 - k*(X-c)^2", {"k": 7.42, "c": 191}),
        ("holds", C, "X_Velocity^2 + 7.42*(X-c)^2", {"c": 191}),
        ("fails", L, "X_dot^2 - 5.5*(X-191)^2"),
    ]),
    ("lab/period_vs_length.txt", {}, [
        ("holds", "c2", "2*sqrt(c1)"),
        ("holds", "c2", "a*c1^n", {"a": 2, "n": 0.5}),
        ("fails", "c2", "2*c1"),
    ]),
    ("lab/desilva_ball_drops.xls", BASEBALL, [
        ("holds", C, "Velocity^2/2 + 9.5*Height"),
        ("holds", L, "Velocity^2/2 - g*Height", {"g": 9.5}),
        ("fails", L, "Velocity^2/2 - 7*Height"),
    ]),
    ("lab/desilva_ball_drops.xls", {"sheet": "Yellow Whiffle Ball"}, [
        ("fails", C, "Velocity^2/2 + 9.8*Height"),
    ]),
]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "options", "case"),
    [
        pytest.param(name, options, case, id=f"{name}-{place}")
        for name, options, cases in FILES
        for place, case in enumerate(cases)
    ],
)
def test_known_laws(outside_data, name, options, case):
    verdict, claim, formula, expected = (*case, {})[:4]
    path = outside_data / (name if "/" in name else f"schmidt-lipson/{name}.txt")
    if not path.exists():
        pytest.skip(f"needs {name}")
    claimed = {"kind": claim} if claim in (C, L, ZERO) else {"target": claim}
    result = check(formula, path, fit=list(expected), **claimed, **options)
    assert result.verdict == verdict
    # The published values are themselves quick fits, good to a few percent.
    assert {k: f.value for k, f in result.fitted.items()} == pytest.approx(expected, rel=0.04)
