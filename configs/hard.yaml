# Anderson's section 6.2: narrowband transients (synthetic) in a simulated shallow sea.
seed: 0
repeats: 10                   # independent draws of training set, example channels, test set and noise
dataset: {kind: narrowband, difficulty: hard, train: 200, test: 1800}
channel: {kind: shallow-water, examples: 20}
features: {kind: subband-energy, frequencies_hz: [40, 400]}
noise: white
snr_db: -10:10:2              # start:stop:step, stop included
classifiers:                  # `jdc list classifiers KIND` shows each one's keys
  - expected-svm
  - expected-svm-clean
  - projected-svm
  - projected-svm-clean
  - local-joint-qda
  - ve-svm
  - ve-knn
  - agnostic-svm
  - joint-bayes
  - ceiling                   # the limit on these two bands; remove it to use recordings or more bands
