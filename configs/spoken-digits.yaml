# Which digit was spoken, by a talker not heard in training, in a measured office?
# First run `jdc data fetch spoken-digits` and `jdc data fetch room-irs`.
dataset: {kind: recordings, path: ../data/spoken-digits, duration_s: 1}
channel: {kind: files, path: ../data/room-irs}
snr_db: -10:10:5
