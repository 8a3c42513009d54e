feed: north
use: adjustments@1
with: {amount: amount, kind: txn_type, sale: [31, 32, 33, 34], reversal: 39}
dimensions: [org_id]
