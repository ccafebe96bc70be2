"""What all operations share: problems, estimates, predictors and benches."""
