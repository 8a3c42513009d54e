columns:
  - {name: id, type: int}
  - {name: day, type: date}
  - {name: price, type: decimal, scale: 2}
  - {name: quantity, type: int}
  - {name: terms, type: string}
key: id
time: day
load: merge
surrogate: order_key
filter: quantity != 0
rules: [{name: positive, check: price > 0, message: "a price can't be negative"}]
derive:
  - {name: total, type: decimal, scale: 2, sql: price * quantity, required: true}
  - {name: share, type: decimal, scale: 4, round: true, sql: 1 / quantity}
  - {name: due, type: date, sql: "left(terms, 10)"}
