"""The config, the plan of cells, trials, running and the store."""
