"""A formula's value and derivatives along a motion: all that a fitness formula may look at."""

from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from physaudit.formula.arithmetic import Arithmetic, evaluate
from physaudit.formula.calculus import Moving, moving, value_and_gradient
from physaudit.formula.tree import Formula

T = TypeVar("T")

_moving = cache(moving)


class Jet(Generic[T]):
    """f at the given values of its symbols, which change at the given rates.

    `order` is the highest derivative of f that will be asked for. With order 2, one pass
    yields the gradient and its rate of change.
    """

    def __init__(
        self,
        formula: Formula,
        values: Mapping[str, T],
        rates: Mapping[str, T],
        arithmetic: Arithmetic[T],
        order: int = 2,
    ) -> None:
        self.values, self.rates, self._arithmetic = values, rates, arithmetic
        self._partials: dict[str, Any] = {}
        self._partial_rates: dict[str, Any] = {}
        self.value: T
        if order == 0:
            self.value = evaluate(formula, values, arithmetic)
        elif order == 1:
            self.value, self._partials = value_and_gradient(formula, values, rates, arithmetic)
        else:
            state: dict[str, Moving[T]] = {
                name: Moving(value, rates.get(name)) for name, value in values.items()
            }
            f, partials = value_and_gradient(formula, state, rates, _moving(arithmetic))
            self.value = f.value
            self._partials = {name: slope.value for name, slope in partials.items()}
            self._partial_rates = {z: s.rate for z, s in partials.items() if s.rate is not None}

    @cached_property
    def _zero(self) -> T:
        return self._arithmetic.number(0)

    def partial(self, z: str) -> Any:
        """∂f/∂z."""
        return self._partials.get(z, self._zero)

    def partial_rate(self, z: str) -> Any:
        """d/dt ∂f/∂z, which is Σ_w ∂²f/∂w∂z · dw/dt over the variables w."""
        return self._partial_rates.get(z, self._zero)

    def rate(self, z: str) -> Any:
        """dz/dt."""
        return self.rates[z]
