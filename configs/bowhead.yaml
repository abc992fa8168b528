# Anderson's section 6.3: which of two bowhead whales sang this end note, in a simulated shallow sea?
# The notes are synthetic. For real ones, see data/README.md and add: --set dataset.path=FOLDER
seed: 0
repeats: 50                   # partitions into training and test notes; the thesis has 1000
dataset: {kind: bowhead, rate_hz: 4000, train_per_class: 5}
channel: {kind: shallow-water, examples: 20}
features: {kind: subband-energy, peaks: 2}
noise: white
snr_db: -10:10:5
classifiers:
  - expected-svm
  - expected-svm-clean
  - projected-svm
  - projected-svm-clean
  - local-joint-qda
  - ve-svm
  - ve-knn
  - agnostic-svm
