# Is this word aba, ada or aga, by a talker not heard in training, in a measured office?
# With 11 clips by three talkers, the intervals are wide.
# First run `jdc data fetch vcv` and `jdc data fetch room-irs`.
repeats: 2
dataset: {kind: vcv, path: ../data/vcv, classes: [aba, ada, aga], split: leave-one-group-out, receptions: 10}
channel: {kind: files, path: ../data/room-irs}
snr_db: [0, 20]
classifiers:
  # These two learn nothing, and are given closures and formants that were measured on the clean words.
  - {kind: pursuit, label: literal pursuit, literal: true}
  - {kind: pursuit, label: formant pursuit, models: formants}
  - pursuit
  - log-mel-svm
