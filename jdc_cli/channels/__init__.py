"""Sources of impulse responses and of noise."""
