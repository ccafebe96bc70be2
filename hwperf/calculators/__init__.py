"""What follows from a data sheet alone. Each calculator is a model, a view, and often a plot."""
