"""Reports and plots of measurements beside the model, for any operation."""
