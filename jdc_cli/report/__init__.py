"""Statistics, tables and plots, made from a stored record."""
