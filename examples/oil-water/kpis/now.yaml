label: Live readings
description: What the separators are sending while the server runs.
feed: live
dimensions: [factor, {name: district, hierarchy: areas}, {name: restaurant_id, label: restaurant}]
measures:
  - {name: readings, count: "*"}
  - {name: mean, avg: value}
  - {name: peak, max: value}
  - {name: peak_oil, label: peak oil mg/L, max: value, where: "factor = 'oil'"}
alerts:
  # With a mail server, and an email column in areas, each district gets its own:
  #   notify: [{connection: mail, to: {dictionary: areas, column: email}}]
  - {name: oil, label: Oil over the limit, measure: peak_oil, grain: hour, by: [district, restaurant_id], max: 100, periods: 3}
