# Anderson's section 6.4: who played this concert F, and on which horn, in a simulated breezeway?
# The notes are synthetic. For real ones, see data/README.md and add: --set dataset.path=FOLDER
seed: 0
repeats: 4                    # each deals the four positions anew
dataset:
  kind: trumpet
  rate_hz: 8000
  duration_s: 1
  split: leave-one-group-out  # a test note and its stereo twin are left out of training
  receptions: 2               # both microphones of the recorder
channel:
  kind: room
  size_m: [14, 7, 5]
  reverberation_s: 1
  positions: 4
  microphones: 2
  examples: 6                 # three positions; the fourth is tested
  probe_snr_db: 20            # the examples are estimated from noisy chirps
features: {kind: subband-energy, frequencies_hz: [349, 698, 1048, 1397, 1746, 347, 351]}
noise: {kind: white, estimate: true}
window_s: 2
snr_db: 20
vary:
  dataset.classes:
    - [matt-cornet, ed-cornet]
    - [matt-trumpet, ed-trumpet]
    - [matt-cornet, matt-trumpet]
    - [ed-cornet, ed-trumpet]
    - [matt-cornet, ed-trumpet]
    - [matt-trumpet, ed-cornet]
classifiers:
  - expected-svm
  - expected-svm-clean
  - projected-svm
  - projected-svm-clean
  - local-joint-qda
  - ve-svm
  - ve-knn
  - agnostic-svm
