description: The postings of each day, with their account as it was on that day.
source:
  files: "inbox/{yyyymmdd}{revision}/txns_{branch}.csv"
columns:
  - {name: day, from: "{date}", type: date}
  - {name: branch, from: "{branch}", type: string}
  - {name: txn_id, type: string}
  - {name: at, type: datetime, required: true}
  - {name: account_no, type: string, required: true}
  - {name: kind, type: string, in: [debit, credit], required: true}
  - {name: amount, type: decimal, scale: 2, min: 0, required: true}
key: [txn_id]
time: day
lookups:
  - {feed: accounts, match: account_no, take: [product, org_id]}
  - {dictionary: organisations, match: org_id, take: [org]}
