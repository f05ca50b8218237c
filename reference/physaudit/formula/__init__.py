"""Formulas: an immutable tree, its parser, its derivatives and its values."""
