"""Claims, evidence and Markdown reports."""
