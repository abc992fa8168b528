# Is this word aba, ada or aga, in a measured office? With 11 words, the intervals are wide.
# First run `jdc data fetch vcv` and `jdc data fetch room-irs`.
repeats: 2
dataset:
  kind: vcv
  path: ../data/vcv
  classes: [aba, ada, aga]
  split: leave-one-group-out
  group_by: clip              # too few words to leave a talker out, so the test word's talker is heard in training
  receptions: 10
channel: {kind: files, path: ../data/room-irs}
snr_db: 10
classifiers:
  # These two learn nothing, and are given closures and formants that were measured on the clean words.
  - {kind: pursuit, label: literal pursuit, literal: true}
  - {kind: pursuit, label: formant pursuit, models: formants}
  - pursuit
  - log-mel-svm
