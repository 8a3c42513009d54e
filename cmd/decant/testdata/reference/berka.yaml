project:
  dictionaries/districts.yaml: |
    source: {files: $DATA/berka/district.csv}
    columns:
      - {name: district_id, from: A1, type: int}
      - {name: region, from: A3, type: string}
      - {name: inhabitants, from: A4, type: int}
      - {name: unemployment, from: A12, type: decimal, scale: 2, nulls: ["?"]}
      - {name: crimes, from: A15, type: int, nulls: ["?"]}
    key: [district_id]
  dictionaries/accounts.yaml: |
    source: {files: $DATA/berka/account.asc}
    columns:
      - {name: account_id, type: int}
      - {name: district_id, type: int}
      - {name: frequency, type: string}
      - {name: date, type: date, format: "%y%m%d"}
    key: [account_id]
    lookups: [{dictionary: districts, match: district_id, take: region}]
  feeds/loans.yaml: |
    source: {files: $DATA/berka/loan.asc}
    columns: [{name: amount, type: int}, {name: status, type: string}]
  feeds/orders.yaml: |
    source: {files: $DATA/berka/order.asc}
    columns: [{name: amount, type: decimal, scale: 2}, {name: k_symbol, type: string}]
  feeds/trans.yaml: |
    source: {files: $DATA/berka/trans_test.csv}
    columns:
      - {name: trans_id, type: int}
      - {name: account_id, type: int}
      - {name: date, type: date, format: "%y%m%d"}
      - {name: type, type: string}
      - {name: operation, type: string}
      - {name: amount, type: decimal, scale: 2}
      - {name: balance, type: decimal, scale: 2}
      - {name: k_symbol, type: string, trim: false}
      - {name: account, type: string}
    key: [trans_id]
    time: date
    lookups: [{dictionary: accounts, match: account_id, take: region}]
batches: [districts 77 77 0, accounts 4500 4500 0, loans 682 682 0, orders 6471 6471 0, trans 30200 30200 0]
answers:
  - sql: SELECT uniqExact(account_id), min(date), max(date), sum(amount) FROM trans
    rows: [354 1995-04-19 1998-12-05 271161617.8]
  - sql: SELECT countIf(operation IS NULL), countIf(k_symbol IS NULL), countIf(k_symbol = ' '), countIf(account IS NULL), countIf(account = '0'), countIf(balance < 0) FROM trans
    rows: [5130 17419 1549 21061 3316 85]
  - sql: SELECT type, sum(amount), count() FROM trans GROUP BY type
    rows: [credit 143087232 11882, withdrawal 117378874.8 17462, withdrawal in cash 10695511 856]
  - sql: SELECT count(), sum(amount) FROM trans WHERE toYYYYMM(date) = 199712 AND type = 'credit'
    rows: [387 6014778.1]
  - sql: SELECT region, sum(amount), count() FROM trans WHERE region IN ('Prague', 'north Moravia') GROUP BY region
    rows: [Prague 29220730.2 3189, north Moravia 55806896.8 5825]
  - sql: SELECT frequency, count() FROM accounts GROUP BY frequency
    rows: [POPLATEK MESICNE 4167, POPLATEK PO OBRATU 93, POPLATEK TYDNE 240]
  - sql: SELECT count() FROM accounts WHERE toYear(date) = 1996
    rows: [1363]
  - sql: SELECT sum(inhabitants), sumIf(inhabitants, region = 'south Moravia'), countIf(region = 'south Moravia') FROM districts
    rows: [10309137 2054989 14]
  - sql: SELECT district_id, unemployment, crimes FROM districts WHERE unemployment IS NULL OR crimes IS NULL
    rows: [69 null null]
  - sql: SELECT countIf(k_symbol IS NULL), sum(amount), sumIf(amount, k_symbol = 'SIPO'), countIf(k_symbol = 'SIPO') FROM orders
    rows: [1379 21228993.6 13965417 3502]
  - sql: SELECT status, sum(amount), count() FROM loans GROUP BY status
    rows: [A 18603216 203, B 4362348 31, C 69078372 403, D 11217804 45]
