label: Self-service devices, South
feed: south
use: self_service@1
with:
  amount: yuan
  device_type: machine
  txn_type: txn_code
  agent_type: issuer
  atm: ATM
  cdm: CDM
  devices: [ATM, KIOSK, CDM]
  own: ONUS
  other: OFFUS
  deposit: DEP
  withdrawal: [WDL, FAST]
  transfer: [TRF, BILL]
  bill: BILL
examples:
  - name: fen become yuan, and South's codes reach the same lines
    rows:
      - [1, 20240301 090000, "201", S01, ATM, "6200001234567890", FAST, ONUS, 10050, OK]
      - [2, 20240301 235959, "201", S01, ATM, "6200001234567890", BILL, ONUS, 2000, OK]
    query: {grain: day, by: [parent, org]}
    expect:
      - {period: 2024-03-01, parent: South branch, org: Harbour, own_withdrawal_amount: 100.5, transfer_amount: 20, bill_amount: 20}
