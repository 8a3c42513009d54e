label: Deposits
feed: balances
use: balances@1
with: {balance: balance}
dimensions: [branch, org, product]
