"""From tables and count matrices to rows of numbers, in steps that can be stored and repeated on new rows."""
