description: Both branches' self-service devices, with what each costs and can do in a day.
columns:
  - {name: device_id, type: string}
  - {name: org_id, type: string, required: true}
  - {name: daily_cost, type: decimal, scale: 2, required: true}
  - {name: capacity, type: int, required: true, description: The transactions that it can do in a day.}
key: [device_id]
rows:
  - [N01, "101", 12.00, 20]
  - [N02, "101", 15.00, 15]
  - [N03, "101", 4.00, 10]
  - [N04, "102", 12.00, 20]
  - [N05, "102", 15.00, 15]
  - [N06, "102", 2.00, 10]
  - [S01, "201", 11.00, 20]
  - [S02, "201", 14.00, 15]
  - [S03, "201", 4.00, 10]
  - [S04, "202", 11.00, 20]
  - [S05, "202", 14.00, 15]
  - [S06, "202", 2.00, 10]
