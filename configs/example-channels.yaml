# How many example channels does a classifier need? `hard` (synthetic) at 0 dB.
extends: hard
snr_db: 0
dataset: {test: 600}
vary: {channel.examples: [2, 5, 10, 20, 50, 100]}
classifiers: [ceiling, joint-bayes, expected-svm, expected-svm-clean, local-joint-qda, ve-knn]
