description: The profit, availability and usage of each outlet's devices on a day.
time: day
key: [day, org_id]
incremental: {device_days: 0d}
columns:
  - {name: profit, label: profit, description: Fees less running costs and the charges for cash loads.}
  - {name: minutes_up, label: minutes in service}
