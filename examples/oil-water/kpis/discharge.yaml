label: Oil in discharged water
feed: readings
dimensions: [district, category, model, restaurant_id]
measures:
  - {name: readings, count: "*"}
  - {name: devices, distinct: device_id}
  - {name: mean_oil, label: mean oil mg/L, avg: oil}
  - {name: peak_oil, label: peak oil mg/L, max: oil}
  - {name: over_limit, label: over 100 mg/L, count: "*", where: "oil > 100"}
  - {name: over_share, label: share over, ratio: [over_limit, readings]}
