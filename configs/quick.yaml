# A first look, in seconds: what `jdc sweep-snr` runs when it is given nothing.
repeats: 3
dataset: {kind: narrowband, difficulty: hard, train: 200, test: 400}
channel: shallow-water
snr_db: -10:10:5
