description: Each device's transactions, earnings, costs and faults of a day.
time: day
key: [day, device_id]
incremental: {device_txns: 0d, device_faults: 0d, cash_loads: 0d}
