"""Recognise a table's rows after it has been edited, from a sketch that holds no values."""
