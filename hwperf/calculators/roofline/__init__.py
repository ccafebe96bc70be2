"""`hwperf roofline`: ridge points, and the datasheet bound of some work."""
