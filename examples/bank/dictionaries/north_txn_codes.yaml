columns:
  - {name: txn_code, type: string}
  - {name: txn_type, type: int, required: true}
key: [txn_code]
rows:
  - ["0110", 31]   # deposit
  - ["0210", 32]   # withdrawal
  - ["0211", 32]   # fast cash
  - ["0310", 33]   # transfer
  - ["0410", 34]   # bill payment
  - ["0900", 39]   # reversal
