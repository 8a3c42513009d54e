title: Oil in discharged water
description: Yesterday's readings against the limit of 100 mg/L.
period: yesterday
for_each: district
sections:
  - {title: Yesterday, kpi: discharge, measures: [mean_oil, peak_oil, readings, over_share]}
  - {title: The last 30 days, kpi: discharge, period: last_30_days, grain: day, measures: [mean_oil], chart: line}
  - {title: Restaurants to visit, kpi: discharge, by: [restaurant_id], measures: [mean_oil, over_share], top: 10, chart: bar}
  - {title: Data quality, quality: [readings]}
send:
  - {folder: sent}
