"""The table step. Its statistics take a table's columns as the rows of an array, with NaN for an empty cell."""
