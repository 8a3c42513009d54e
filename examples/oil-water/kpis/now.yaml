label: Live readings
description: What the separators are sending while the server runs.
feed: live
dimensions: [factor, district]
measures:
  - {name: readings, count: "*"}
  - {name: mean, avg: value}
  - {name: peak, max: value}
