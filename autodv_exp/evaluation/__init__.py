"""The papers' studies, and the benchmark of the shipped model."""
