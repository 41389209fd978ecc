"""Rows to graphs."""
