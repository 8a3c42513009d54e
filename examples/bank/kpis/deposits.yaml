label: Deposits
feed: balances
use: balances@1
with: {balance: balance}
dimensions: [branch, {name: org_id, label: outlet}, org, product]
