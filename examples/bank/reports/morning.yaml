title: Morning report
description: Deposits, postings and self-service devices.
period: yesterday
for_each: org_id
sections:
  - title: Deposits by outlet
    kpi: deposits
    measures: [closing]
    by: [org_id]
    compare: [pop, share]
    subtotals: true
    chart: bar
    show: {closing: {label: Balance, unit: 万元}}
  - title: Postings
    kpi: turnover
    period: last_7_days
    grain: day
    measures: [debits, credits]
    chart: line
    show: {debits: {label: Debits, unit: 万元}, credits: {label: Credits, unit: 万元}}
  - {title: Self-service, kpi: outlets, period: this_month, by: [org_id], sort: -profit}
  - title: Largest postings
    sql: SELECT txn_id, org_id, kind, amount FROM txns WHERE day BETWEEN {from:Date} AND {to:Date} ORDER BY amount DESC, txn_id LIMIT 5
    show: {txn_id: {label: Posting}, org_id: {label: outlet}}
  - {title: Data quality, quality: [txns, balances]}
send:
  - {folder: sent}   # with a mail server: {connection: mail, to: {dictionary: organisations, column: email}}
