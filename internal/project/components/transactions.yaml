version: 1
description: >-
  Count, amount, mean ticket, success rate and active cards of payments.
  All but `attempts` and `success_rate` are of the successful ones.
parameters:
  amount: {type: column, of: [decimal, int], description: The amount of a transaction.}
  status: {type: column, of: [string, int], description: Its response code or state.}
  success: {type: codes, default: ["00"], description: The codes of a successful one.}
  card: {type: column, of: [string, int], optional: true, description: "Tells cards apart. Mask it with `hash`: under `mask: card`, many cards look alike."}
kpi:
  measures:
    - {name: attempts, count: "*"}
    - {name: txns, label: transactions, count: "*", where: "${status} IN ${success}"}
    - {name: amount, sum: "${amount}", where: "${status} IN ${success}"}
    - {name: mean_ticket, label: mean ticket, avg: "${amount}", where: "${status} IN ${success}"}
    - {name: success_rate, label: success rate, ratio: [txns, attempts]}
    - {name: active_cards, label: active cards, distinct: "${card}", where: "${status} IN ${success}"}
examples:
  - name: a declined payment counts as an attempt only
    rows:
      - {at: 2024-03-01 09:00, amount: 10, status: "00", card: A}
      - {at: 2024-03-02 09:00, amount: 20.50, status: "00", card: A}
      - {at: 2024-03-02 10:00, amount: 99, status: "51", card: B}
    query: {grain: month}
    expect:
      - {period: 2024-03-01, attempts: 3, txns: 2, amount: 30.5, mean_ticket: 15.25, success_rate: 0.666667, active_cards: 1}
