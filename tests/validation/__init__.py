"""Compares roofcast's predictions with measurements: `python -m tests.validation --help`. See docs/accuracy.md."""
