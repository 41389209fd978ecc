"""From a fitted map to one tree of groups, and its cuts."""
