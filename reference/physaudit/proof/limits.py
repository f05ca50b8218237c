"""How large the algebra may grow, and the ways in which it stops short of an answer."""

import time

# flint cannot be interrupted, so each call is kept to about a second and a hundred megabytes.
MAX_PRODUCT_WORDS = 10_000_000
MAX_STORED_WORDS = 20_000_000
MAX_FACTORED_TERMS = 1_000
MAX_FACTORED_DEGREE = 64
MAX_FACTORED_GENERATORS = 40
MAX_FACTORED_BITS = 10_000
MAX_WRITTEN_TERMS = 2_000
MAX_EXPONENT = 2**32
"""flint factors only what has exponents that fit a machine word."""


class TooLarge(Exception):
    """One step would take too much time or memory."""


class OutOfTime(Exception):
    """The deadline has passed."""


class OutOfGenerators(Exception):
    """The ring needs a larger capacity."""


class EmptyDomain(Exception):
    """No point meets all that has been required."""


def check_time(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise OutOfTime
