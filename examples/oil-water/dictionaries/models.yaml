description: The models of separator.
columns:
  - {name: model, type: string, description: The separator's model.}
  - {name: litres_per_unit, type: decimal, scale: 0, required: true, description: "Some models report litres, and some cubic metres."}
key: [model]
rows:
  - {model: GS-100, litres_per_unit: 1}
  - {model: GS-200, litres_per_unit: 1}
  - {model: AF-30, litres_per_unit: 1000}
