"""Sources of clean, labelled signals."""
