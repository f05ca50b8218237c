"""Conformance of a genetic algorithm's operators.

A tree that a rule never gives breaks it at once. The count of each outcome that it does give
gets an exact binomial test.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from physaudit.genetic.algorithm import OPERATORS
from physaudit.oracle.adapters import Adapter
from physaudit.oracle.cases import Tree
from physaudit.oracle.findings import Conformance, Finding
from physaudit.oracle.genetic_rules import EXPERIMENTS, OPERANDS, Experiment, Rule, tree_text
from physaudit.oracle.protocol import FAULTS, GENETIC, Fault, brief, field

DRAWS = 20_000
"""Enough to tell 2% from 3%: they are then ten standard deviations apart."""

FALSE_ALARM_RATE = 1e-6
"""The chance that a correct implementation fails any test of a run (by Bonferroni's bound)."""

_TESTS = sum(len(rule.law) for experiment in EXPERIMENTS for rule in experiment.rules)


def examine(subject: Adapter, seed: int, progress: Callable[[str], None]) -> Conformance:
    """Run every experiment, and test every rule."""
    findings: dict[str, Finding] = {}
    checked, planned = 0, sum(len(experiment.rules) for experiment in EXPERIMENTS)

    def record(id: str, words: str, checks: Sequence[int], *evidence: str) -> None:
        first = findings.get(id, Finding(id, words, (), evidence))
        ids = (f"{GENETIC}/{number}" for number in checks)
        findings[id] = replace(first, cases=(*first.cases, *ids))

    for index, experiment in enumerate(EXPERIMENTS):
        if subject.exhausted:
            break
        numbers = range(checked + 1, checked + 1 + len(experiment.rules))
        checked += len(numbers)
        try:
            trees = _trees(subject, experiment, seed * len(EXPERIMENTS) + index)
        except Fault as fault:
            record(fault.id, FAULTS[fault.id], numbers, str(experiment), fault.detail)
            continue
        progress(f"check {checked} of {planned}")
        for number, rule in zip(numbers, experiment.rules, strict=True):
            if evidence := _violation(rule, trees):
                words = f"breaks the rule that {rule.words}"
                record(rule.id, words, [number], str(experiment), evidence)

    method = f"{DRAWS:,} draws each, at a false-alarm rate of {FALSE_ALARM_RATE:g}"
    return Conformance(GENETIC, subject.name, checked, planned, method, (*findings.values(),))


def _trees(subject: Adapter, experiment: Experiment, seed: int) -> list[Tree]:
    request = {
        "operation": experiment.operation,
        "parents": experiment.parents,
        "operands": OPERANDS,
        "probability": experiment.probability,
        "count": DRAWS,
        "seed": seed,
    }
    trees = field(subject.ask(request), "trees")
    if not isinstance(trees, list) or len(trees) != DRAWS:
        raise Fault("rubbish", f'"trees" is not a list of {DRAWS:,} trees')
    for tree in trees:
        if not _is_tree(tree):
            raise Fault("rubbish", f"{brief(tree)} is not a tree")
    return trees


def _is_tree(tree: Tree, depth: int = 50) -> bool:
    """A tree past this depth has a probability below 2^-1000."""
    if isinstance(tree, list):
        shaped = depth > 0 and len(tree) == 3 and tree[0] in OPERATORS
        return shaped and all(_is_tree(branch, depth - 1) for branch in tree[1:])
    if isinstance(tree, str):
        return tree.isprintable()  # it may be quoted in a finding
    return type(tree) in (int, float) and abs(tree) < 1e300


def _violation(rule: Rule, trees: Sequence[Tree]) -> str | None:
    """The evidence that these trees break the rule, if they do."""
    from scipy.special import bdtr, bdtrc

    outcomes = list(map(rule.feature, trees))
    for outcome, tree in zip(outcomes, trees, strict=True):
        if not rule.law.get(outcome):
            return f"it gave {tree_text(tree)[:200]}, which the rule never gives"
    counts, draws = Counter(outcomes), len(trees)

    def p_value(outcome: Hashable) -> float:
        count, chance = counts[outcome], rule.law[outcome]
        return float(2 * min(bdtr(count, draws, chance), bdtrc(count - 1, draws, chance)))

    worst = min(rule.law, key=p_value)
    if p_value(worst) >= FALSE_ALARM_RATE / _TESTS:
        return None
    return (
        f"{'no node' if worst is None else worst} came {counts[worst] / draws:.2%} of the time"
        f" in {draws:,} draws, where the rule gives {rule.law[worst]:.2%}"
    )
