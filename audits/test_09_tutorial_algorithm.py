"""The tutorial's algorithm.

These audits run the reference GA, which follows the tutorial's rules and defaults. It departs from
them only for formulas that divide by zero or overflow, which it ranks last.
"""

from itertools import pairwise
from random import Random

import numpy as np

from physaudit.audits.sources import TUTORIAL
from physaudit.formula.parser import parse
from physaudit.formula.tree import ONE, Apply, Number, Symbol, size
from physaudit.genetic.algorithm import Settings, breed, create, mutate, reproduce
from physaudit.genetic.tasks import TUTORIAL_OPERANDS, evolve
from physaudit.review.claims import CONDITIONAL, FALSE, HOLDS, NOT_CHECKABLE, claim
from physaudit.review.evidence import Evidence
from physaudit.review.intervals import mean, proportion

OPERANDS = [*map(Symbol, TUTORIAL_OPERANDS), ONE]
TRIALS = 10_000


def ranked_leaves(count: int) -> list[Symbol]:
    """A population in which each formula is named by its rank, so that parents can be traced."""
    return [Symbol(str(rank)) for rank in range(count)]


def parent_ranks(seed: int) -> list[list[int]]:
    """The two parents of each child in one generation. Two leaves are always joined whole."""
    settings = Settings()
    bred = breed(ranked_leaves(settings.population), OPERANDS, Random(seed), settings)
    return [[int(str(parent).strip("`")) for parent in child.args] for child in bred if child.args]


@claim(
    "tutorial-tree-size",
    TUTORIAL.states("“Creating a random initial population”"),
    "Halving the operator probability at each level makes leaves ever more likely.",
    expect=HOLDS,
)
def test_creation(evidence: Evidence) -> None:
    rng = Random(0)
    level = [create(OPERANDS, rng) for _ in range(TRIALS)]
    expected = sum(2**depth * 0.5 ** (depth * (depth + 1) / 2) for depth in range(20))
    evidence.in_favour.estimated(
        f"The rule implies a mean of {expected:.3f} nodes. The mean is",
        mean([size(tree) for tree in level]),
        near=expected,
    )
    for depth in range(3):
        evidence.in_favour.estimated(
            f"At depth {depth}, the share of leaves should be 1 − 1/{2 ** (depth + 1)}. It is",
            proportion([not node.args for node in level]),
            near=1 - 0.5 ** (depth + 1),
        )
        level = [arg for node in level for arg in node.args]


@claim(
    "tutorial-reproduction",
    TUTORIAL.states("“Reproduction of individuals”"),
    "Reproduction follows three rules, or 2% of the time a fourth, and gives the children shown.",
    expect=HOLDS,
)
def test_reproduction(evidence: Evidence) -> None:
    rng = Random(0)
    # Each chance is 0.98, halved for the choice of branch and for the choice of side.
    examples = [
        ("a/(1*1)", "1", "a/1", 0.49),
        ("1*(x0*1)", "a + x0", "1 + x0", 0.245),
        ("v0*1", "x0 - v0", "x0 - 1", 0.245),
        ("v0 - x0", "1", "1 - x0", 0.49),
    ]
    for *texts, chance in examples:
        first, second, child = map(parse, texts)
        children = [reproduce(first, second, rng) for _ in range(TRIALS)]
        evidence.in_favour.estimated(
            f"`{first}` and `{second}` should give `{child}` with chance {chance}. The share is",
            proportion([each is child for each in children]),
            near=chance,
        )
    evidence.in_favour.estimated(
        "The share of the last pair's children that join both parents whole is",
        proportion([each.args == (first, second) for each in children]),
        near=0.02,
    )


@claim(
    "tutorial-parents-shuffled",
    TUTORIAL.states("“Reproduction of individuals”"),
    "The two parents come in random order.",
    expect=HOLDS,
)
def test_parent_order(evidence: Evidence) -> None:
    # Every other child, so that no two of them share a draw.
    pairs = parent_ranks(seed=0)[::2]
    evidence.in_favour.estimated(
        "The share of pairs in which the fitter parent comes first is",
        proportion([first < second for first, second in pairs if first != second]),
        near=0.5,
    )


@claim(
    "tutorial-mutation",
    TUTORIAL.states("“Mutation of individuals”"),
    "A mutation gives a new operator, a new operand or a different number.",
    expect=CONDITIONAL,
)
def test_mutation(evidence: Evidence) -> None:
    rng, parent = Random(0), Apply("+", (Symbol("t"), ONE))
    mutants = [mutate(parent, OPERANDS, rng, rate=1) for _ in range(TRIALS)]
    numbers = [float(n.value) for mutant in mutants if isinstance(n := mutant.args[1], Number)]
    redrawn = evidence.provided("“New” means drawn again, which may repeat the old choice.")
    redrawn.estimated(
        "A number always changes, and keeps its mean. From 1 the mean is", mean(numbers), near=1
    )
    evidence.against.estimated(
        "The share of mutated operators that stay the same is",
        proportion([isinstance(mutant, Apply) and mutant.op == "+" for mutant in mutants]),
        near=1 / 4,
    )
    evidence.against.estimated(
        "For variables it is",
        proportion([m.args[0] is parent.args[0] for m in mutants]),
        near=1 / 5,
    )
    evidence.besides.estimated(
        "Numbers tend to shrink all the same. The mean change in the logarithm is",
        mean(np.log(numbers)),
        near=-np.euler_gamma,
    )


@claim(
    "tutorial-mutation-history",
    TUTORIAL.states("“Mutation of individuals”"),
    "One formula, mutated 100 times, went through the forms listed.",
    expect=NOT_CHECKABLE,
)
def test_mutation_history(evidence: Evidence) -> None:
    evidence.not_checkable("The run had no seed, so it cannot be repeated.")


@claim(
    "tutorial-population-size",
    TUTORIAL.prompts("“The genetic algorithm simulation”"),
    "The population keeps its initial size of 10,000.",
    expect=FALSE,
)
def test_population_size(evidence: Evidence) -> None:
    settings, rng = Settings(), Random(0)
    first = breed(ranked_leaves(settings.population), OPERANDS, rng, settings)
    second = breed(first, OPERANDS, rng, settings)
    evidence.against.computed(
        "Only at the start. After that, 20 elites, 5,000 survivors and the children of 4,999 "
        f"overlapping pairs make {len(first):,} in every generation. This does no harm.",
        len(first) == len(second) == 20 + 5000 + 4999,
    )


@claim(
    "tutorial-fittest-reproduce",
    TUTORIAL.states("“What's a genetic algorithm?”"),
    "The fittest individuals are the ones that reproduce.",
    expect=CONDITIONAL,
)
def test_selection(evidence: Evidence) -> None:
    ranks = np.array([first for first, _ in parent_ranks(seed=1)])
    half = Settings().population // 2
    evidence.provided(
        "It is read as a tendency, as the later comment in the code puts it."
    ).estimated("The share of parents from the better half is", proportion(ranks < half), above=0.5)
    evidence.against.estimated(
        "The worse half, which does not survive, still supplies parents. Its share is",
        proportion(ranks >= half),
        near=0.25,
    )


@claim(
    "tutorial-elites",
    TUTORIAL.prompts("“The genetic algorithm simulation”"),
    "Because the best formulas are saved, the best fitness never gets worse.",
    expect=CONDITIONAL,
)
def test_elites(evidence: Evidence) -> None:
    ordered = evidence.provided("No fitness is NaN.")
    settings = Settings(population=100, mutation_rate=1)
    ranked = ranked_leaves(settings.population)
    ordered.computed(
        "The 20 best pass into the next generation unchanged, even when every survivor mutates.",
        set(ranked[:20]) <= set(breed(ranked, OPERANDS, Random(0), settings)),
    )
    histories = [evolve(seed=seed, population=300, generations=20).history for seed in range(5)]
    ordered.computed(
        "In five small runs the best error never rose.",
        all(a is not None and b is not None and b <= a for h in histories for a, b in pairwise(h)),
    )
    errors = [*range(2, 22), float("nan"), 1]
    evidence.against.computed(
        "One NaN, which the tutorial's ∞ − ∞ can produce, stops Python's sort from working. With "
        "the errors 2, 3, …, 21, NaN, 1, the best is not among the first 20.",
        1 not in sorted(errors)[:20],
    )
