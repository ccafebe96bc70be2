"""`hwperf peak`: peak rates, derived from the parts of a chip."""
