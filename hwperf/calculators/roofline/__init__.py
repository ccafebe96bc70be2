"""`hwperf roofline`: ridge points, and the shortest time that a datasheet allows a kernel."""
