"""Reading, column types, checks and generators: from a source to one typed table."""
