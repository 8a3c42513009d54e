version: 1
description: >-
  The self-service device report: amount and count of ATM withdrawals with own and other banks' cards,
  ATM transfers, CDM deposits and bill payments. A bill payment at an ATM with an own card is a transfer too.
parameters:
  org_id: {type: column, default: org_id, description: The code of the device's organisation.}
  org: {type: column, default: org, description: Its name.}
  parent_id: {type: column, default: parent_id, description: The code of the organisation above that.}
  parent: {type: column, default: parent, description: Its name.}
  device: {type: column, default: device_id, description: The device.}
  txn_code: {type: column, default: txn_code, description: The transaction code as the device sent it.}
  amount: {type: column, of: [decimal], description: The amount of a transaction.}
  device_type: {type: column, description: The type of its device.}
  txn_type: {type: column, of: [string, int], description: Its type.}
  agent_type: {type: column, of: [string, int], description: Whose card it is.}
  atm: {type: codes, default: [A], description: The device types of an ATM.}
  cdm: {type: codes, default: [D], description: Of a cash deposit machine.}
  devices: {type: codes, default: [A, B, D], description: Of all devices in the report.}
  own: {type: codes, default: ["1"], description: The agent types of the bank's own cards.}
  other: {type: codes, default: ["2"], description: Of other banks' cards.}
  deposit: {type: codes, default: ["31"], description: The transaction types of a deposit.}
  withdrawal: {type: codes, default: ["32"], description: Of a withdrawal.}
  transfer: {type: codes, default: ["33", "34"], description: Of a transfer.}
  bill: {type: codes, default: ["34"], description: Of a bill payment.}
kpi:
  where: "${device_type} IN ${devices} AND (${agent_type} IN ${own} OR ${agent_type} IN ${other})"
  dimensions:
    - {name: "${parent_id}", label: parent code}
    - {name: "${parent}", label: parent organisation}
    - {name: "${org_id}", label: organisation code}
    - {name: "${org}", label: organisation}
    - {name: "${device}", label: device}
    - {name: "${txn_code}", label: original transaction code}
  measures:
    - {name: amount, hidden: true, sum: "${amount}"}
    - {name: count, hidden: true, count: "*"}
    - {name: atm_amount, hidden: true, expression: amount, where: "${device_type} IN ${atm}"}
    - {name: atm_count, hidden: true, expression: count, where: "${device_type} IN ${atm}"}
    - {name: own_withdrawal_amount, label: "ATM withdrawals, own cards: amount", expression: atm_amount, where: "${txn_type} IN ${withdrawal} AND ${agent_type} IN ${own}"}
    - {name: own_withdrawal_count, label: "ATM withdrawals, own cards: count", expression: atm_count, where: "${txn_type} IN ${withdrawal} AND ${agent_type} IN ${own}"}
    - {name: other_withdrawal_amount, label: "ATM withdrawals, other cards: amount", expression: atm_amount, where: "${txn_type} IN ${withdrawal} AND ${agent_type} IN ${other}"}
    - {name: other_withdrawal_count, label: "ATM withdrawals, other cards: count", expression: atm_count, where: "${txn_type} IN ${withdrawal} AND ${agent_type} IN ${other}"}
    - {name: transfer_amount, label: "ATM transfers: amount", expression: atm_amount, where: "${txn_type} IN ${transfer} AND ${agent_type} IN ${own}"}
    - {name: transfer_count, label: "ATM transfers: count", expression: atm_count, where: "${txn_type} IN ${transfer} AND ${agent_type} IN ${own}"}
    - {name: deposit_amount, label: "CDM deposits: amount", expression: amount, where: "${device_type} IN ${cdm} AND ${txn_type} IN ${deposit}"}
    - {name: deposit_count, label: "CDM deposits: count", expression: count, where: "${device_type} IN ${cdm} AND ${txn_type} IN ${deposit}"}
    - {name: bill_amount, label: "bill payments: amount", expression: amount, where: "${txn_type} IN ${bill}"}
    - {name: bill_count, label: "bill payments: count", expression: count, where: "${txn_type} IN ${bill}"}
examples:
  - name: each line of the report, and a bill that is a transfer too
    rows:
      - {at: 2024-03-01 09:00, device_type: A, txn_type: 32, agent_type: 1, amount: 1}
      - {at: 2024-03-01 09:01, device_type: A, txn_type: 32, agent_type: 2, amount: 2}
      - {at: 2024-03-01 09:02, device_type: A, txn_type: 33, agent_type: 1, amount: 4}
      - {at: 2024-03-01 09:03, device_type: A, txn_type: 34, agent_type: 1, amount: 8}
      - {at: 2024-03-01 09:04, device_type: B, txn_type: 34, agent_type: 2, amount: 16}
      - {at: 2024-03-01 09:05, device_type: D, txn_type: 31, agent_type: 1, amount: 32}
      - {at: 2024-03-01 09:06, device_type: C, txn_type: 34, agent_type: 1, amount: 64}    # no device of the report
      - {at: 2024-03-01 09:07, device_type: A, txn_type: 34, agent_type: 3, amount: 128}   # no agent of the report
    expect:
      - own_withdrawal_amount: 1
        own_withdrawal_count: 1
        other_withdrawal_amount: 2
        other_withdrawal_count: 1
        transfer_amount: 12
        transfer_count: 2
        deposit_amount: 32
        deposit_count: 1
        bill_amount: 24
        bill_count: 2
