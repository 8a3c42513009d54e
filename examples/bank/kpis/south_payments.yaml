feed: south
use: transactions@1
with: {amount: yuan, status: state, success: OK, card: card_id}
dimensions: [org_id, machine]
bounds:
  - {measure: amount, grain: month, change: pop, min: -50%, max: 100%}
