"""What a map means: its clusters and their names, the audit of its rows, and the labels of new ones."""
