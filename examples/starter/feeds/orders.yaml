# A feed says where its files are and what their columns mean. Change this one to fit yours.
source:
  files: inbox/orders/*.csv
columns:
  - {name: order_id, type: string}
  - {name: day, type: date}
  - {name: shop, type: string, required: true}
  - {name: amount, type: decimal, scale: 2, min: 0}
key: [order_id]   # a row whose key DW already has is not loaded twice
time: day
