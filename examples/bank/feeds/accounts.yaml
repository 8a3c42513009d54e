description: Each branch's accounts as of each day, kept as a history.
source:
  files: "inbox/{yyyymmdd}{revision}/accounts_{branch}.csv"
columns:
  - {name: account_no, type: string}
  - {name: holder, type: string, mask: name}
  - {name: product, type: string, in: [current, savings, deposit], required: true}
  - {name: org_id, type: string, required: true}
  - {name: branch, from: "{branch}", type: string}
key: [account_no]
load: scd2
