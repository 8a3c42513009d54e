description: The times when a device was out of service. A fault is reported when it is over, and lasts a day at most.
source:
  files: inbox/faults/*.csv
columns:
  - {name: device_id, type: string}
  - {name: began, type: datetime}
  - {name: ended, type: datetime, required: true}
key: [device_id, began]
time: began
rules:
  - {name: at_most_a_day, check: "ended BETWEEN began AND began + INTERVAL 1 DAY"}
lookups:
  - {dictionary: devices, match: device_id}
