"""Checks that flag rows, one in each module."""
