label: Live readings
feed: live
dimensions: [factor, district]
measures:
  - {name: readings, count: "*"}
  - {name: mean, avg: value}
  - {name: peak, max: value}
