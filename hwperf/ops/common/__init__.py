"""The code that all operations share: problems, estimates, predictors and benches."""
