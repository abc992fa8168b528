"""From signals to vectors."""
