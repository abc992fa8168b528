# Anderson's Figure 3.2(a): well-separated means, Laplacian multipath (synthetic).
# The thesis prints SNR as a received signal's whole energy over the noise variance, which is 23 dB above jdc's
# power per sample (199 samples). So -33 to -13 dB here is its -10 to 10 dB as printed, and the rest is as usual.
repeats: 1
dataset: {kind: gaussian-signals, means: separated, test: 1000}
channel: laplacian
snr_db: [-33:-13:5, -10:10:5]
classifiers:
  - {kind: joint-qda, true_statistics: true}
  - {kind: joint-map, true_statistics: true}
  - {kind: matched-filter, true_statistics: true}
  - {kind: cabrelli, true_statistics: true}
