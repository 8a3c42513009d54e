label: Oil in discharged water
description: How much oil the restaurants let into the sewer, against the limit of 100 mg/L.
feed: readings
dimensions: [{name: district, hierarchy: areas}, category, model, {name: restaurant_id, label: restaurant}]
measures:
  - {name: mean_oil, label: mean oil mg/L, avg: oil, description: The mean of all readings.}
  - {name: readings, count: "*", description: Valid readings.}
  - {name: devices, distinct: device_id, description: Separators that sent any.}
  - {name: peak_oil, label: peak oil mg/L, max: oil, description: The highest reading.}
  - {name: over_limit, label: over 100 mg/L, count: "*", where: "oil > 100", description: Readings above the limit.}
  - {name: over_share, label: share over, ratio: [over_limit, readings], show: "%", description: Their share of all readings.}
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
