# Anderson's section 5.1.6 (synthetic): does it matter whether two training signals cross the same channel and noise?
extends: hard
snr_db: -10:10:5
classifiers:
  - {kind: expected-svm, label: independent}
  - {kind: expected-svm, label: dependent, dependent: true}
