feed: north
use: transactions@1
with: {amount: amount, status: response, card: card_id}
dimensions: [org_id, device_type]
bounds:
  - {measure: success_rate, grain: month, min: 80%}
