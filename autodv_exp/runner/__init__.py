"""Runs experiments: YAML, profiles, run folders and W&B."""
