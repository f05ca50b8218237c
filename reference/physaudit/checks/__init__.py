"""Checks of a claimed law, of an equivalence and of a fitness function."""
