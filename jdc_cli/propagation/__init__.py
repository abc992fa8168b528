"""What a random channel and noise do to a signal and to its moments."""
