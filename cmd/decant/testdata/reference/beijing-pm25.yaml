project:
  feeds/air.yaml: |
    source: {files: $DATA/beijing-pm25/pollution.csv}
    columns:
      - {name: at, from: [year, month, day, hour], type: datetime, format: "%Y %m %d %H"}
      - {name: pm25, from: pm2.5, type: int, nulls: [NA]}
      - {name: temp, type: decimal, scale: 9}
      - {name: cbwd, type: string}
    key: [at]
    time: at
batches: [air 43824 43824 0]
answers:
  - sql: SELECT countIf(pm25 IS NULL), count(pm25), sum(pm25), countIf(temp != round(temp)) FROM air
    rows: [2067 41757 4117792 2]
  - sql: SELECT count(pm25), sum(pm25), round(avg(pm25), 6) FROM air WHERE toYYYYMM(at) = 201301
    rows: [739 142829 193.273342]
  - sql: SELECT cbwd, count() FROM air GROUP BY cbwd
    rows: [NE 4997, NW 14150, SE 15290, cv 9387]
