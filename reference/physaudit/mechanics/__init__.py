"""Dynamical systems, a catalogue of them, and their simulation."""
