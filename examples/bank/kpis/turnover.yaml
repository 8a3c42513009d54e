label: Turnover of accounts
feed: txns
dimensions: [branch, {name: org_id, label: outlet}, org, product]
measures:
  - {name: postings, count: "*"}
  - {name: debits, sum: amount, where: "kind = 'debit'"}
  - {name: credits, sum: amount, where: "kind = 'credit'"}
alerts:
  - {name: fall, label: Credits have halved, measure: credits, by: [branch], change: pop, min: -50%}
