"""Test vectors and conformance checks for other implementations."""
