project:
  feeds/slots.yaml: |
    source:
      files: $DATA/ghcn/USW00093991.dly
      fields:
        - {name: station, width: 11}
        - {name: month, width: 6}
        - {name: element, width: 4}
        - {name: value, width: 5, repeat: 31, every: 8}
        - {name: quality, start: 28, width: 1, repeat: 31, every: 8}
        - {name: source, start: 29, width: 1, repeat: 31, every: 8}
      unpivot: {name: day, values: {reading: "value*", flag: "quality*"}}
    columns:
      - {name: month, type: int}
      - {name: element, type: string}
      - {name: day, type: int}
      - {name: reading, type: int, nulls: [-9999]}
      - {name: flag, type: string}
    key: [month, element, day]
batches: [slots 105927 105927 0]
answers:
  - sql: SELECT uniqExact(month, element), uniqExact(element), min(month), max(month), countIf(reading IS NULL), countIf(reading IS NULL AND element = 'TMAX'), count(flag) FROM slots
    rows: [3417 25 194904 202410 39437 327 13]
  - sql: SELECT count(reading), sum(reading) FROM slots WHERE element = 'PRCP'
    rows: [9818 312659]
  - sql: SELECT count(reading), sum(reading), round(avg(reading), 6) FROM slots WHERE element = 'TMAX' AND month = 202307
    rows: [31 9929 320.290323]
