"""From results to tables, text formats and plots."""
