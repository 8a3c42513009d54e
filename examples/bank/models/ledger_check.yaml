description: The general ledger against the accounts' postings (总分核对).
time: day
key: [day, branch, kind]
incremental: {ledger: 0d, txns: 0d}
rules:
  - {name: balanced, check: "difference = 0", message: the ledger differs from the postings}
