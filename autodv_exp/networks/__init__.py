"""Graphs to coordinates."""
