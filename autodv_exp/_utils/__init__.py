"""Plumbing that every part uses: files, threads and memory."""
