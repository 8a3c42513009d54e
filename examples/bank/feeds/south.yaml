source:
  files: inbox/south/*.csv
columns:
  - {name: serial, from: SEQ, type: int}
  - {name: at, from: [DATE, TIME], type: datetime, format: "%Y%m%d %H%M%S"}
  - {name: org_id, from: OFFICE, type: string, required: true}
  - {name: device_id, from: TERMINAL, type: string, required: true}
  - {name: machine, from: MACHINE, type: string, in: [ATM, KIOSK, PRINTER, CDM]}
  - {name: card_id, from: PAN, type: string, mask: hash}
  - {name: txn_code, from: OPERATION, type: string, required: true}
  - {name: issuer, from: ISSUER, type: string, in: [ONUS, OFFUS, FOREIGN]}
  - {name: fen, from: AMOUNT_FEN, type: int, min: 0, required: true}
  - {name: state, from: STATE, type: string, in: [OK, DECLINED]}
key: [serial]
time: at
lookups:
  - {dictionary: organisations, match: org_id, take: [org, parent_id]}
  - {dictionary: organisations, match: {parent_id: org_id}, take: {parent: org}}
derive:
  - {name: yuan, type: decimal, scale: 2, sql: "toDecimal64(fen, 2) / 100"}
index: [org_id, at]
