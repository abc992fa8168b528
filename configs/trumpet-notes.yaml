# Which collection is this trumpet note from, at a pitch not heard in training, in a measured office?
# First run `jdc data fetch trumpets` and `jdc data fetch room-irs`.
dataset: {kind: recordings, path: ../data/trumpets, rate_hz: 16000, duration_s: 1, receptions: 5}
channel: {kind: files, path: ../data/room-irs}
snr_db: -10:10:5
