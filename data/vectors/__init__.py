"""The oracle's test vectors and their schema."""
