"""The fitness formulas of the two sources, and scoring with them."""
