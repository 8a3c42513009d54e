source: {files: reference/generated-devices.csv}
columns:
  - {name: device_id, type: string}
  - {name: model, type: string, required: true}
  - {name: restaurant_id, type: string, required: true}
key: [device_id]
