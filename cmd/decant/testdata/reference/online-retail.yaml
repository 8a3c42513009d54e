project:
  feeds/lines.yaml: |
    source: {files: $DATA/online-retail/2010-12-01.csv}
    columns:
      - {name: invoice, from: InvoiceNo, type: string}
      - {name: item, from: StockCode, type: string}
      - {name: description, type: string}
      - {name: quantity, type: int}
      - {name: at, from: InvoiceDate, type: datetime}
      - {name: price, from: UnitPrice, type: decimal, scale: 2}
      - {name: customer, from: CustomerID, type: int}
      - {name: country, type: string}
    time: at
batches: [lines 3108 3108 0]
answers:
  - sql: SELECT count() - uniqExact((invoice, item, description, quantity, at, price, customer, country)), sum(quantity), sum(quantity * price) FROM lines
    rows: [44 26814 58635.56]
  - sql: SELECT countIf(customer IS NULL), countIf(description IS NULL), countIf(invoice LIKE 'C%'), countIf(quantity < 0), countIf(price = 0) FROM lines
    rows: [1140 10 26 27 10]
  - sql: SELECT country, sum(quantity * price), count() FROM lines WHERE country IN ('Norway', 'United Kingdom') GROUP BY country
    rows: [Norway 1919.14 73, United Kingdom 54615.15 2949]
