"""Gabor pursuit, with and without a prior (Chaudhari, 1997). Times are in samples unless a name gives a unit."""
