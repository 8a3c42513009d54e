project:
  feeds/valid.yaml: |
    source: {files: $DATA/hj212/valid.txt, format: hj212}
    columns:
      - {name: MN, type: string}
      - {name: CN, type: int}
      - {name: DataTime, type: datetime}
      - {name: factor, type: string}
      - {name: Rtd, type: decimal, scale: 8}
      - {name: Avg, type: decimal, scale: 3}
      - {name: Flag, type: string}
    time: DataTime
  feeds/invalid.yaml: |
    source: {files: $DATA/hj212/invalid.txt, format: hj212}
    columns: [{name: factor, type: string}]
    max_rejects: 100%
  feeds/modbus.yaml: |
    source: {files: $DATA/hj212/invalid.txt, format: hj212, crc: [standard, modbus]}
    columns: [{name: factor, type: string}]
    max_rejects: 100%
# Beside the 27 factors with an instant value, there are 7 with hourly ones and 2 states of equipment.
# The packet that has a Modbus CRC is a request, and holds no readings.
batches: [invalid 5 0 5, modbus 4 0 4, valid 36 36 0]
answers:
  - sql: SELECT count(Rtd), sum(Rtd), count(Avg) FROM valid
    rows: [27 2191.07153602 7]
  - sql: SELECT toString(DataTime), factor, Rtd, Flag FROM valid WHERE MN = 'LD130133000015' AND factor = '011'
    rows: ["2016-08-24 00:38:17.000000 011 231 N", "2016-08-24 00:38:17.000000 011 231 N"]
