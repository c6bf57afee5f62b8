"""Measurements. Each module runs with `uv run python -m benchmarks.NAME`; docs/performance.md has the figures."""
