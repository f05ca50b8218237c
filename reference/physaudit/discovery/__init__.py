"""The law finder."""
