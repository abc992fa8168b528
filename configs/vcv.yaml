# Chaudhari's chapter 5: /b/, /d/ or /g/ between two vowels (synthetic), heard across a simulated room.
seed: 0
repeats: 5
dataset: {kind: vcv, train: 240, test: 240}   # or real words: {kind: vcv, path: words.csv}
channel: {kind: room, examples: 20}
snr_db: -10:20:10
classifiers:
  # These two learn nothing, and are told each word's vowel formants and transition times.
  - {kind: pursuit, label: literal pursuit, literal: true}
  - {kind: pursuit, label: formant pursuit, models: formants}
  # These see only clean training words, the example channels and the noise power.
  - {kind: pursuit, label: induced pursuit, models: induced}
  - pursuit                   # learned priors
  - log-mel-svm
