# Is this word aba, ada or aga, in a measured office? With 11 clips, the intervals are wide.
# First run `jdc data fetch vcv` and `jdc data fetch room-irs`.
dataset: {kind: recordings, path: ../data/vcv, classes: [aba, ada, aga], receptions: 10}
channel: {kind: files, path: ../data/room-irs}
snr_db: -10:10:5
