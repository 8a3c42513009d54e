description: A reading of each separator every three hours.
source:
  files: inbox/*.csv
  description: The gateway leaves one file a month.
columns:
  - {name: device_id, from: 设备编号, type: string, description: The separator that took the reading.}
  - {name: at, from: 采集时间, type: datetime, description: "When it was taken, by the device's clock."}
  - {name: oil, from: 含油量, type: decimal, scale: 1, min: 0, max: 2000, nulls: [-999], required: true, description: "Oil left in the discharged water, in mg/L."}
  - {name: flow, from: 流量, type: decimal, scale: 3, min: 0, nulls: [-999], description: "Water an hour, in the model's unit."}
  - {name: temperature, from: 水温, type: decimal, scale: 1, min: 0, max: 100, nulls: [-999], description: "Of the water, in °C."}
  - {name: level, from: 液位, type: int, min: 0, max: 100, description: "How full the oil tank is, in %."}
  - {name: mode, from: 工况, type: string, in: [run, service], description: Readings during a service do not count.}
key: [device_id, at]
time: at
filter: "mode != 'service'"
rules:
  - {name: not_in_future, check: "at <= now()", message: "the device's clock is ahead", description: A reading cannot be later than its load.}
lookups:
  - {dictionary: devices, match: {device_id: device_id}, take: [model, restaurant_id]}
  - {dictionary: restaurants, match: {restaurant_id: restaurant_id}, take: [category, district]}
  - {dictionary: models, match: {model: model}, take: [litres_per_unit]}
derive:
  - {name: litres, type: decimal, scale: 3, sql: "flow * litres_per_unit", description: "Water an hour, in litres for every model."}
index: [district, at]
