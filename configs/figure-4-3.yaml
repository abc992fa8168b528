# Anderson's Figure 4.3: joint QDA against deconvolving or normalising first (synthetic).
repeats: 5                    # 10,000 test signals in all
dataset: {kind: narrowband, train: 1000, test: 2000}
channel: {kind: shallow-water, examples: 1000}
snr_db: -10:10:2
vary: {dataset.difficulty: [easy, medium, hard]}
classifiers: [joint-qda, deconv-qda, deconv-svm, deconv-1nn, norm-qda, norm-svm, norm-1nn]
