# How far away can two bowhead whales (synthetic) be told apart, in a simulated shallow sea?
# The noise stays at its level, so the channel's loss sets the SNR.
repeats: 20
dataset: {kind: bowhead, rate_hz: 4000, train_per_class: 5, receptions: 4}
channel: {kind: shallow-water, range_m: [250, 500, 1000, 2000, 4000, 8000]}
source_level_db: 150          # dB re 1 µPa at 1 m, in the band below
noise: {kind: coloured, level_db: 105}
snr_band_hz: [50, 1000]
usable_accuracy: 0.8          # the summary gives the range at which each classifier falls below this
classifiers: [joint-bayes, local-joint-qda, expected-svm]
