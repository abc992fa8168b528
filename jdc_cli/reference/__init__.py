"""The theses' figures, tables and claims, made again from the shipped configs."""
