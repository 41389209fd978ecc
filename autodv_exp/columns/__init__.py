"""What a column of a table is: its name, its one type, and its values as that type."""
