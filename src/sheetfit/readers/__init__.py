"""A file or a data frame → a table of raw cells, and the parsers of numbers and dates."""
