"""The vector files. `python -m physaudit.oracle.vectors` writes them anew."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from decimal import Context, Decimal
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from flint import ctx

from physaudit.fitness.definitions import FITNESSES, Fitness
from physaudit.formula.balls import Ball
from physaudit.oracle.cases import Case
from physaudit.oracle.expected import FINE_BITS, UNDEFINED, Expected, Row, expectations
from physaudit.oracle.imitation import Imitation
from physaudit.oracle.mistakes import mistakes_of
from physaudit.oracle.readings import Reading, describe, readings_of
from physaudit.oracle.scenarios import scenarios_of

VERSION = 1
DIGITS = 30
FOLDER = files("physaudit.data.vectors")

RAISES = {"raises": "raises an error or crashes where any number, or NaN, would do"}
"""What a case catches if it accepts almost any answer."""

NAMED_MISTAKES = 3
"""A case lists the mistakes that the fewest other cases catch."""

Question = tuple[Case, Mapping[Reading, Expected]]


@cache
def load_vectors(fitness: Fitness) -> list[Question]:
    """The cases of a fitness, with the answers that its file records."""
    document = json.loads((FOLDER / f"{fitness.name}.json").read_text(encoding="utf-8"))
    readings = [Reading(**reading["settles"]) for reading in document["readings"]]
    return [
        (
            Case.from_json(case),
            {readings[i]: _read(total) for total in case["totals"] for i in total["readings"]},
        )
        for case in document["cases"]
    ]


def _read(answer: Mapping[str, Any]) -> Expected:
    if answer["accept"] == "undefined":
        return UNDEFINED
    doubt = answer["accept"].endswith("or-undefined")
    if answer["value"] is None:
        return Expected(None, math.inf, doubt)
    return Expected(float(answer["value"]), answer["tolerance"], doubt)


def _written(expected: Expected) -> dict[str, Any]:
    if expected == UNDEFINED:
        return {"accept": "undefined", "value": None, "tolerance": None}
    doubt = "-or-undefined" * expected.may_be_undefined
    if expected.value is None:
        return {"accept": f"number{doubt}", "value": None, "tolerance": None}
    # Rounded up to a power of ten, it does not move with the version of the ball library.
    tolerance = expected.tolerance and float(f"1e{math.ceil(math.log10(expected.tolerance))}")
    return {"accept": f"value{doubt}", "value": _digits(expected.value), "tolerance": tolerance}


def _digits(value: Ball) -> str:
    """DIGITS significant digits. A ball around zero is one whose terms cancel exactly."""
    if value.contains(0):
        return "0"
    assert value.rel_accuracy_bits() > 4 * DIGITS, "raise FINE_BITS"
    exact = Decimal(value.str(DIGITS + 5, radius=False))
    return f"{Context(prec=DIGITS).normalize(exact):g}"


def vector_text(fitness: Fitness) -> str:
    """The file of one fitness, with a line for each reading and for each case."""
    scenarios = scenarios_of(fitness)
    cases = [scenario.case(fitness) for scenario in scenarios]
    answers = [expectations(fitness, case, readings_of(fitness)) for case in cases]
    caught = [_caught(fitness, *question) for question in zip(cases, answers, strict=True)]
    catchers = Counter(id for ids in caught for id in ids)
    named = [sorted(ids, key=catchers.__getitem__)[:NAMED_MISTAKES] or [*RAISES] for ids in caught]
    words = {mistake.id: mistake.words for mistake in mistakes_of(fitness)} | RAISES
    head = {
        "$schema": "schema.json",
        "version": VERSION,
        "fitness": fitness.name,
        "citation": fitness.citation,
        "mistakes": {id: words[id] for id in sorted(set().union(*named))},
    }
    readings = [{"settles": asdict(r), "description": describe([r])} for r in readings_of(fitness)]
    entries = [
        {"id": case.id, "purpose": scenario.purpose, "catches": catches, **case.to_json()}
        | {"rows": _rows(fitness, case), "totals": _totals(totals)}
        for scenario, case, totals, catches in zip(scenarios, cases, answers, named, strict=True)
    ]
    sections: dict[str, list[Any]] = {"readings": readings, "cases": entries}
    lists = (
        f'"{key}": [\n' + ",\n".join(json.dumps(item, separators=(",", ":")) for item in items)
        for key, items in sections.items()
    )
    return json.dumps(head, indent=1).removesuffix("\n}") + ",\n" + "\n],\n".join(lists) + "\n]}\n"


def _caught(fitness: Fitness, case: Case, answers: Mapping[Reading, Expected]) -> list[str]:
    """The mistakes whose answer to this case is wrong, under the first reading."""
    reading = readings_of(fitness)[0]
    with np.errstate(all="ignore"):
        return [
            mistake.id
            for mistake in mistakes_of(fitness)
            if not _read(_written(answers[reading])).accepts(
                Imitation(fitness, mistake.variants[0]).answer(case, reading)
            )
        ]


def _rows(fitness: Fitness, case: Case) -> list[dict[str, Any]]:
    """Each row's residuals, for every pair or split of the first reading."""
    with ctx.workprec(FINE_BITS):
        rows = [Row(fitness, case.keeping([index])) for index in range(case.rows)]
        return [
            {
                "choice": choice if fitness.divides else None,
                "residuals": [
                    (terms := row.residuals(choice)) and list(map(_digits, terms)) for row in rows
                ],
            }
            for choice in readings_of(fitness)[0].choices(case.formula, case.pairs)
        ]


def _totals(answers: Mapping[Reading, Expected]) -> list[dict[str, Any]]:
    """Each distinct answer once, with the numbers of the readings that give it."""
    totals: dict[str, dict[str, Any]] = {}
    for index, expected in enumerate(answers.values()):
        total = _written(expected)
        totals.setdefault(str(total), total | {"readings": []})["readings"].append(index)
    return list(totals.values())


def main() -> None:
    for fitness in FITNESSES.values():
        path = Path(str(FOLDER / f"{fitness.name}.json"))
        path.write_text(vector_text(fitness), encoding="utf-8", newline="\n")
        print(path)


if __name__ == "__main__":
    main()
