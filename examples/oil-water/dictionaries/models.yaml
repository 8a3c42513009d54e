columns:
  - {name: model, type: string}
  - {name: litres_per_unit, type: decimal, scale: 0, required: true}   # some report litres, some cubic metres
key: [model]
rows:
  - {model: GS-100, litres_per_unit: 1}
  - {model: GS-200, litres_per_unit: 1}
  - {model: AF-30, litres_per_unit: 1000}
