"""Operations: a folder for each, and beside the folders what they all have in common."""
