"""The reference genetic algorithm."""
