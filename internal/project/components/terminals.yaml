version: 1
description: Terminals, each of one merchant.
parameters:
  id: {type: column, default: terminal_id, description: The source's column of the terminal's number.}
  merchant: {type: column, default: merchant_id, description: Of its merchant's number.}
dictionary:
  columns:
    - {name: terminal_id, from: "${id}", type: string}
    - {name: merchant_id, from: "${merchant}", type: string, required: true}
  key: [terminal_id]
examples:
  - name: a repeated line gives one entry
    rows: [[T1, M1], [T1, M1], [T2, M1]]
    expect: [{terminal_id: T1}, {terminal_id: T2}]
