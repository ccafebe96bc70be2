"""What a chip is: the schema, the spec files and their names."""
