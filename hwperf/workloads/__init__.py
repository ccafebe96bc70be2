"""From a whole model to the labelled problems that it runs, and the sum of their estimates."""
