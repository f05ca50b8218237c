"""A prover with three answers: proved, refuted or undecided."""
