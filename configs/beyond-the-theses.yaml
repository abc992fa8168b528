# `hard` (synthetic) with our classifiers beside the theses' best. auto and log-mel-svm use the whole spectrum.
extends: hard
repeats: 5
snr_db: -10:10:5
classifiers: [ceiling, auto, log-mel-svm, joint-bayes, expected-svm, expected-svm-clean, local-joint-qda, ve-svm]
