label: Health of the separators
description: Whether the devices report as often as they should, and what they measure.
feed: readings
use: sensors@1
with: {device: device_id, value: oil, time: at, limit: 100, interval_minutes: 180}
dimensions: [district, category, model]
measures:   # added to the component's
  - {name: p95, label: 95th percentile, quantile: oil, level: 0.95}
  - {name: mean_flow, label: mean flow L/h, avg: litres}
