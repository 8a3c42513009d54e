description: The general ledger's totals of each branch's debits and credits.
source:
  files: "inbox/{yyyymmdd}{revision}/ledger_{branch}.csv"
columns:
  - {name: day, from: "{date}", type: date}
  - {name: branch, from: "{branch}", type: string}
  - {name: kind, type: string, in: [debit, credit]}
  - {name: total, type: decimal, scale: 2, required: true}
key: [day, branch, kind]
time: day
