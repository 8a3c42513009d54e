description: Each visit that filled a device with cash, with the carrier's charge.
source:
  files: inbox/cash_loads/*.csv
columns:
  - {name: device_id, type: string}
  - {name: day, type: date}
  - {name: cash, type: decimal, scale: 2, min: 0, required: true}
  - {name: charge, type: decimal, scale: 2, min: 0, required: true}
key: [device_id, day]
time: day
lookups:
  - {dictionary: devices, match: device_id}
