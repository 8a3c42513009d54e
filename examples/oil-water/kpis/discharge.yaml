label: Oil in discharged water
feed: readings
dimensions: [district, category, model, {name: restaurant_id, label: restaurant}]
measures:
  - {name: readings, count: "*"}
  - {name: devices, distinct: device_id}
  - {name: mean_oil, label: mean oil mg/L, avg: oil}
  - {name: peak_oil, label: peak oil mg/L, max: oil}
  - {name: over_limit, label: over 100 mg/L, count: "*", where: "oil > 100"}
  - {name: over_share, label: share over, ratio: [over_limit, readings]}
bounds:
  - {measure: mean_oil, grain: day, by: [district], min: 5, max: 300}   # beyond this, suspect the unit
examples:
  - name: readings during a service do not count, and 100 is not over the limit
    rows:
      - {device_id: OW0001, at: 2024-03-01 09:00, oil: 100, mode: run}
      - {device_id: OW0001, at: 2024-03-01 12:00, oil: 150, mode: run}
      - {device_id: OW0001, at: 2024-03-01 15:00, oil: 900, mode: service}
    expect:
      - {readings: 2, mean_oil: 125, peak_oil: 150, over_limit: 1, over_share: 0.5}
