version: 1
description: >-
  Count, amount and rate of refunds, reversals and chargebacks. Amounts are positive, whatever their
  sign in the feed. A rate is the amount over that of the sales of the same period.
parameters:
  amount: {type: column, of: [decimal, int], description: The amount of a transaction.}
  kind: {type: column, of: [string, int], description: Its type.}
  sale: {type: codes, description: The types of a sale.}
  refund: {type: codes, default: [], description: The types of a refund.}
  reversal: {type: codes, default: [], description: The types of a reversal.}
  chargeback: {type: codes, default: [], description: The types of a chargeback.}
kpi:
  measures:
    - {name: plus, hidden: true, sum: "${amount}", where: "${amount} > 0"}
    - {name: minus, hidden: true, sum: "${amount}", where: "${amount} < 0"}
    - {name: sales, count: "*", where: "${kind} IN ${sale}"}
    - {name: sales_amount, label: sales amount, expression: plus - minus, where: "${kind} IN ${sale}"}
    - {name: refunds, count: "*", where: "${kind} IN ${refund}"}
    - {name: refund_amount, label: refund amount, expression: plus - minus, where: "${kind} IN ${refund}"}
    - {name: refund_rate, label: refund rate, ratio: [refund_amount, sales_amount]}
    - {name: reversals, count: "*", where: "${kind} IN ${reversal}"}
    - {name: reversal_amount, label: reversal amount, expression: plus - minus, where: "${kind} IN ${reversal}"}
    - {name: reversal_rate, label: reversal rate, ratio: [reversal_amount, sales_amount]}
    - {name: chargebacks, count: "*", where: "${kind} IN ${chargeback}"}
    - {name: chargeback_amount, label: chargeback amount, expression: plus - minus, where: "${kind} IN ${chargeback}"}
    - {name: chargeback_rate, label: chargeback rate, ratio: [chargeback_amount, sales_amount]}
examples:
  - name: a refund counts the same with either sign
    with: {sale: S, refund: [R1, R2], chargeback: C}
    rows:
      - {at: 2024-03-01 09:00, kind: S, amount: 150}
      - {at: 2024-03-01 10:00, kind: S, amount: 50}
      - {at: 2024-03-02 09:00, kind: R1, amount: -20}
      - {at: 2024-03-03 09:00, kind: R2, amount: 10}
      - {at: 2024-03-04 09:00, kind: C, amount: 50}
    expect:
      - {sales: 2, sales_amount: 200, refunds: 2, refund_amount: 30, refund_rate: 0.15, reversals: 0, reversal_rate: 0, chargebacks: 1, chargeback_rate: 0.25}
