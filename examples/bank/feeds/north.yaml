source:
  files: inbox/north/*.csv
columns:
  - {name: txn_id, from: 流水号, type: string}
  - {name: at, from: 交易时间, type: datetime}
  - {name: device_id, from: 设备号, type: string, required: true}
  - {name: card_no, from: 卡号, type: string, mask: card}
  - {name: txn_code, from: 原交易码, type: string, required: true}
  - {name: agent_type, from: 代理类型, type: int, in: [1, 2, 3]}
  - {name: amount, from: 金额, type: decimal, scale: 2, min: 0, required: true}
  - {name: response, from: 应答码, type: string, required: true}
key: [txn_id]
time: at
lookups:
  - {dictionary: north_devices, match: device_id, take: [device_type, org_id]}
  - {dictionary: north_txn_codes, match: txn_code, take: [txn_type]}
  - {dictionary: organisations, match: org_id, take: [org, parent_id]}
  - {dictionary: organisations, match: {parent_id: org_id}, take: {parent: org}}
derive:
  - {name: card_id, type: string, sql: card_no, mask: hash}
index: [org_id, at]
keep_input: true   # card_id is made of a masked column, so reprocessing needs the files
