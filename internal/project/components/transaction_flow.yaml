version: 1
description: >-
  A standard flow of card transactions: one row for each serial number, a masked card with a hash
  to count it by, and the terminal's merchant, category, region and organisation.
parameters:
  id: {type: column, default: txn_id, description: The source's column of the serial number.}
  time: {type: columns, default: at, description: "Of the time, or of the date and the time."}
  terminal: {type: column, default: terminal_id, description: Of the terminal.}
  card: {type: column, default: card_no, description: Of the card number.}
  kind: {type: column, default: kind, description: Of the transaction type.}
  status: {type: column, default: status, description: Of the response code.}
  amount: {type: column, default: amount, description: Of the amount.}
needs:
  dictionaries: [terminals, merchants, categories, regions, organisations]
feed:
  columns:
    - {name: txn_id, from: "${id}", type: string}
    - {name: at, from: "${time}", type: datetime}
    - {name: terminal_id, from: "${terminal}", type: string, required: true}
    - {name: card_no, from: "${card}", type: string, mask: card}
    - {name: kind, from: "${kind}", type: string, required: true}
    - {name: status, from: "${status}", type: string, required: true}
    - {name: amount, from: "${amount}", type: decimal, scale: 2, required: true}
  key: [txn_id]
  time: at
  rules:
    - {name: not_in_future, check: "at <= now()", message: the transaction is dated in the future}
  lookups:
    - {dictionary: terminals, match: terminal_id, take: [merchant_id]}
    - {dictionary: merchants, match: merchant_id, take: [merchant, category_id, region_id, org_id]}
    - {dictionary: categories, match: category_id, take: [category]}
    - {dictionary: regions, match: region_id, take: [region]}
    - {dictionary: organisations, match: org_id, take: [org]}
  derive:
    - {name: card_id, type: string, sql: card_no, mask: hash}
  index: [org_id, at]
examples:
  - name: a known terminal leads to its organisation, and an unknown one is turned away
    dictionaries:
      terminals: [{terminal_id: T1, merchant_id: M1}]
      merchants: [{merchant_id: M1, merchant: Shop, category_id: "5411", region_id: R1, org_id: O1}]
      categories: [{category_id: "5411", category: Groceries}]
      regions: [{region_id: R1, region: East}]
      organisations: [{org_id: O1, org: First branch}]
    rows:
      - {txn_id: "1", at: 2024-03-01 09:00, terminal_id: T1, card_no: "6200001234567890", kind: sale, status: "00", amount: 12.50}
      - {txn_id: "2", at: 2024-03-01 09:05, terminal_id: T9, card_no: "6200001234567890", kind: sale, status: "00", amount: 3}
    expect:
      - {txn_id: "1", card_no: "620000******7890", amount: 12.5, merchant: Shop, category: Groceries, region: East, org: First branch}
