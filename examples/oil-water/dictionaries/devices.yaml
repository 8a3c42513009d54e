description: The register of separators.
source: {files: reference/generated-devices.csv}
columns:
  - {name: device_id, type: string, description: The number on the separator's plate.}
  - {name: model, type: string, required: true, description: The separator's model.}
  - {name: restaurant_id, type: string, required: true, description: The restaurant that it is installed in.}
key: [device_id]
