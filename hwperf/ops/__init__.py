"""The operations that hwperf estimates, one to a folder. `common` holds the code they share."""
