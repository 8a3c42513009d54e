columns:
  - {name: device_id, type: string}
  - {name: device_type, type: string, required: true}   # A: ATM, B: kiosk, C: passbook printer, D: CDM
  - {name: org_id, type: string, required: true}
key: [device_id]
rows:
  - [N01, A, "101"]
  - [N02, D, "101"]
  - [N03, B, "101"]
  - [N04, A, "102"]
  - [N05, D, "102"]
  - [N06, C, "102"]
