"""The fitted constants: their files, how they are fitted and scored, and how chips borrow them."""
