"""Baselines, tables, figures and benchmarks."""
