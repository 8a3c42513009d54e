project:
  feeds/days.yaml: |
    source: {files: $DATA/uk-gov/elec00.csv}
    columns:
      - {name: date, type: date}
      - {name: total, type: decimal, scale: 1, strip: E, default: 0}
  feeds/half_hours.yaml: |
    source:
      files: $DATA/uk-gov/elec00.csv
      unpivot: {name: slot, values: {cell: "??:??"}}
    columns:
      - {name: at, from: [Date, slot], type: datetime}
      - {name: kwh, from: cell, type: decimal, scale: 1, strip: E}
      - {name: cell, type: string}
  feeds/spend.yaml: |
    source: {files: $DATA/uk-gov/FCOServices_TransparencySpend_May2011.csv}
    columns:
      - {name: paid, from: Payment Date, type: date}
      - {name: amount, from: Amount (excluding VAT), type: decimal, scale: 2, required: true}
    time: paid
batches: [days 793 793 0, half_hours 38064 38064 0, spend 4 4 0]
answers:
  - sql: SELECT uniqExact(toDate(at)), countIf(cell IS NULL), countIf(cell LIKE '%E'), sum(kwh) FROM half_hours
    rows: [792 94 3 4663916]
  - sql: SELECT count() FROM (SELECT date, sum(total) FROM days GROUP BY date INTERSECT SELECT toDate32(at) AS date, sum(ifNull(kwh, 0)) FROM half_hours GROUP BY date)
    rows: [792]
  - sql: SELECT count(), sum(total), round(avg(total), 6) FROM days WHERE toYYYYMM(date) = 201101
    rows: [31 173555 5598.548387]
  - sql: SELECT toYYYYMM(paid) AS month, sum(amount) FROM spend GROUP BY month
    rows: [201105 181395.74]
