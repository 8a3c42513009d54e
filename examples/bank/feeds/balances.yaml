description: The balance of each open account at the end of each day.
source:
  files: "inbox/{yyyymmdd}{revision}/balances_{branch}.csv"
columns:
  - {name: day, from: "{date}", type: date}
  - {name: branch, from: "{branch}", type: string}
  - {name: account_no, type: string}
  - {name: balance, type: decimal, scale: 2, required: true}
key: [day, account_no]
time: day
lookups:
  - {feed: accounts, match: account_no, take: [product, org_id]}
  - {dictionary: organisations, match: org_id, take: [org]}
