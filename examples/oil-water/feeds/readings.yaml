source:
  files: inbox/*.csv
columns:
  - {name: device_id, from: 设备编号, type: string}
  - {name: at, from: 采集时间, type: datetime}
  - {name: oil, from: 含油量, type: decimal, scale: 1, min: 0, max: 2000, nulls: [-999], required: true}   # mg/L
  - {name: flow, from: 流量, type: decimal, scale: 3, min: 0, nulls: [-999]}   # an hour, in the model's unit
  - {name: temperature, from: 水温, type: decimal, scale: 1, min: 0, max: 100, nulls: [-999]}   # °C
  - {name: level, from: 液位, type: int, min: 0, max: 100}   # % of the tank
  - {name: mode, from: 工况, type: string, in: [run, service]}
key: [device_id, at]
time: at
filter: "mode != 'service'"
rules:
  - {name: not_in_future, check: "at <= now()", message: "the device's clock is ahead"}
lookups:
  - {dictionary: devices, match: {device_id: device_id}, take: [model, restaurant_id]}
  - {dictionary: restaurants, match: {restaurant_id: restaurant_id}, take: [category, district]}
  - {dictionary: models, match: {model: model}, take: [litres_per_unit]}
derive:
  - {name: litres, type: decimal, scale: 3, sql: "flow * litres_per_unit"}
index: [district, at]
