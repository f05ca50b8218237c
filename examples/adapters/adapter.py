"""A program that speaks the protocol, with the standard library alone: mse, hfit and lfit.

    physaudit conform lfit -- python examples/adapters/adapter.py

It differentiates the tree symbolically, and scores row by row.
"""

import json
import math
import operator
import sys

OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": math.pow,
    "neg": operator.neg,
    "pi": lambda: math.pi,
}

SLOPES = {
    "neg": lambda a: -1,
    "exp": lambda a: ["exp", a],
    "log": lambda a: ["/", 1, a],
    "sqrt": lambda a: ["/", 0.5, ["sqrt", a]],
    "sin": lambda a: ["cos", a],
    "cos": lambda a: ["neg", ["sin", a]],
    "tan": lambda a: ["^", ["cos", a], -2],
    "asin": lambda a: ["^", ["-", 1, ["*", a, a]], -0.5],
    "atan": lambda a: ["/", 1, ["+", 1, ["*", a, a]]],
    "sinh": lambda a: ["cosh", a],
    "cosh": lambda a: ["sinh", a],
    "tanh": lambda a: ["^", ["cosh", a], -2],
}


def value(tree, row):
    if not isinstance(tree, list):
        return row[tree] if isinstance(tree, str) else tree
    op, *args = tree
    return (OPERATIONS.get(op) or getattr(math, op))(*(value(arg, row) for arg in args))


def holds(tree, name):
    return any(holds(arg, name) for arg in tree[1:]) if isinstance(tree, list) else tree == name


def derivative(tree, name):
    if not holds(tree, name):
        return 0
    match tree:
        case ["+" | "-" as op, a, b]:
            return [op, derivative(a, name), derivative(b, name)]
        case ["*", a, b]:
            return ["+", ["*", derivative(a, name), b], ["*", a, derivative(b, name)]]
        case ["/", a, b]:
            return ["/", ["-", derivative(a, name), ["*", tree, derivative(b, name)]], b]
        case ["^", a, b] if holds(b, name):
            return derivative(["exp", ["*", b, ["log", a]]], name)
        case ["^", a, b]:
            return ["*", ["*", b, ["^", a, ["-", b, 1]]], derivative(a, name)]
        case [op, a]:
            return ["*", SLOPES[op](a), derivative(a, name)]
    return 1


def row_score(fitness, request, row, rates):
    tree = request["tree"]
    f = value(tree, row)  # raises where f is undefined, even if its derivatives are not
    if fitness == "mse":
        return (row[request["target"]] - f) ** 2
    size = 0
    for x, v in request["pairs"]:
        force, momentum = value(derivative(tree, x), row), derivative(tree, v)
        if fitness == "hfit":
            size += abs(value(momentum, row) - rates[x]) + abs(force + rates[v])
        else:
            size += abs(sum(value(derivative(momentum, z), row) * rates[z] for z in rates) - force)
    return -math.log1p(size)


def score(fitness, request):
    def row(columns, k):
        return {name: column[k] for name, column in request[columns].items()}

    count = len(next(iter(request["values"].values())))
    try:
        rows = [
            row_score(fitness, request, row("values", k), row("rates", k)) for k in range(count)
        ]
    except (ArithmeticError, ValueError):
        return None
    return sum(rows) / count if all(map(math.isfinite, rows)) else None


def send(reply):
    print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    fitness = json.loads(sys.stdin.readline())["fitness"]
    known = fitness in ("mse", "hfit", "lfit")
    send({"protocol": 1} if known else {"error": f"this adapter has no {fitness}"})
    for request in map(json.loads, sys.stdin):
        send({"id": request["id"], "value": score(fitness, request)})
