"""Benchmarks. Run all of them with `python -m benchmarks`."""
