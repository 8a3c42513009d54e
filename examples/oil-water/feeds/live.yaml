description: Readings as the separators send them, while the server runs.
source:
  listen: 9212   # on loopback; 0.0.0.0:9212 takes real devices
columns:
  - {name: device_id, from: MN, type: string, description: The separator that sent it.}
  - {name: at, from: DataTime, type: datetime, description: When it was measured.}
  - {name: code, from: factor, type: string, description: The HJ 212 code of what was measured.}
  - {name: value, from: Rtd, type: decimal, scale: 3, min: 0, required: true, description: "The reading, in the factor's unit."}
key: [device_id, at, code]
time: at
lookups:
  - {dictionary: factors, match: {code: code}, take: [factor, unit]}
  - {dictionary: devices, match: {device_id: device_id}, take: [restaurant_id]}
  - {dictionary: restaurants, match: {restaurant_id: restaurant_id}, take: [district]}
