"""The audits of the two sources, one module per topic."""
