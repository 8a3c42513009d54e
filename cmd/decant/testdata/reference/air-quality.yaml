project:
  feeds/text.yaml: |
    source: {files: $DATA/air-quality/AirQualityUCI.csv, decimal: ","}
    columns:
      - {name: at, from: [Date, Time], type: datetime, format: "%d/%m/%Y %H.%M.%S"}
      - {name: co, from: CO(GT), type: decimal, scale: 1, nulls: [-200]}
      - {name: nmhc, from: NMHC(GT), type: int, nulls: [-200]}
      - {name: t, type: decimal, scale: 1, nulls: [-200]}
    key: [at]
    time: at
  feeds/workbook.yaml: |
    source: {files: $DATA/air-quality/AirQualityUCI.xlsx, sheet: AirQualityUCI}
    columns:
      - {name: at, from: [Date, Time], type: datetime}
      - {name: co, from: CO(GT), type: decimal, scale: 1, nulls: [-200]}
    key: [at]
    time: at
batches: [text 9357 9357 0, workbook 9357 9357 0]
answers:
  - sql: SELECT countIf(co IS NULL), countIf(nmhc IS NULL), countIf(t IS NULL), count(co), sum(co), count(t), sum(t) FROM text
    rows: [1683 8443 366 7674 16520.2 8991 164695.6]
  - sql: SELECT count(co), sum(co), round(avg(co), 6) FROM text WHERE toYYYYMM(at) = 200404
    rows: [495 1140.4 2.303838]
  - sql: SELECT countIf(co IS NULL), sum(co) FROM workbook
    rows: [1683 16520.2]
  - sql: SELECT count(co), sum(co), round(avg(co), 6) FROM workbook WHERE toYYYYMM(at) = 200404
    rows: [495 1140.4 2.303838]
  - sql: SELECT count() FROM (SELECT at, co FROM text INTERSECT SELECT at, co FROM workbook)
    rows: [9357]
