# Anderson's Figure 3.3 (synthetic). Its caption tells only of the sparse channel and of 500 test signals.
# The signals and classifiers are therefore those of Figure 3.2.
extends: figure-3-2c
dataset: {test: 500}
vary: {dataset.means: [separated, close]}
