"""Classify sounds that crossed an unknown noisy channel."""
