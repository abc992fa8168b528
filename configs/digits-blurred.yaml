# Real handwritten digits, 8 × 8 pixels, through simulated motion and defocus blur (Anderson 5.1.3 and 7.3.1).
repeats: 1
dataset: {kind: images, train_per_class: 20, test_per_class: 50}
channel: {kind: blur, extent: 5, examples: 20}
snr_db: [-5, 5, 15]
classifiers:
  - joint-qda
  - {kind: local-joint-qda, neighbours: 9, covariance: full}
  - expected-svm
  - expected-svm-clean
  - projected-svm
  - projected-svm-clean
  - ve-svm
  - ve-knn
  - virtual-sv-svm
  - robust-local-qda
  - robust-local-bda
  - expected-discriminant-svm
  - agnostic-svm
