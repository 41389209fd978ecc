"""Subsets, shards and data modules."""
