# A first look, in seconds: what `jdc sweep-snr` runs when it is given nothing.
repeats: 6
dataset: {kind: narrowband, difficulty: hard, train: 200, test: 300}
channel: shallow-water
snr_db: -10:10:5
