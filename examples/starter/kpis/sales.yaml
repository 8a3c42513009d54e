feed: orders
dimensions: [shop]
measures:
  - {name: total, sum: amount}
  - {name: orders, count: "*"}
