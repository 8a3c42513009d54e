project:
  feeds/meals.yaml: |
    source: {files: $DATA/china/meal_order_detail.xlsx}
    columns:
      - {name: detail_id, type: int}
      - {name: order_id, type: int}
      - {name: dish, from: dishes_name, type: string}
      - {name: dish_as_written, from: dishes_name, type: string, trim: false}
      - {name: counts, type: int}
      - {name: amounts, type: int}
      - {name: cost, type: decimal, nulls: [NA]}
      - {name: at, from: place_order_time, type: datetime}
    key: [detail_id, order_id]
    time: at
  feeds/meals_of_one_sheet.yaml: |
    source: {files: $DATA/china/meal_order_detail.xlsx, sheet: meal_order_detail2}
    columns: [{name: counts, type: int}, {name: amounts, type: int}]
  feeds/shares.yaml: |
    source: {files: $DATA/china/腾讯历史数据.csv}
    columns:
      - {name: 日期, type: date}
      - {name: close, from: 收盘, type: decimal, scale: 2}
      - {name: millions, from: 交易量, type: decimal, scale: 2, strip: M}
      - {name: percent, from: 涨跌幅, type: decimal, scale: 2, strip: "%"}
    time: 日期
  feeds/till.yaml: |
    source: {files: $DATA/china/order-14.3.csv, encoding: gbk}
    columns:
      - {name: item, from: 商品ID, type: string, required: true}
      - {name: category, from: 类别ID, type: string, required: true}
      - {name: shop, from: 门店编号, type: string, required: true}
      - {name: price, from: 单价, type: decimal, scale: 2, required: true}
      - {name: quantity, from: 销量, type: decimal, scale: 3, required: true}
      - {name: at, from: 成交时间, type: datetime}
      - {name: order_id, from: 订单ID, type: string, required: true}
    time: at
batches: [meals 10037 10037 0, meals_of_one_sheet 3647 3647 0, shares 22 22 0, till 3478 3478 0]
answers:
  - sql: SELECT uniqExact(order_id), uniqExact(detail_id), count(cost), sum(counts), sum(counts * amounts) FROM meals
    rows: [942 6580 0 11126 463704]
  - sql: SELECT countIf(dish != dish_as_written), uniqExact(dish_as_written), uniqExact(dish) FROM meals
    rows: [1338 158 145]
  - sql: SELECT sum(counts * amounts), count() FROM meals WHERE toDate(at) = '2016-08-01'
    rows: [9673 217]
  - sql: SELECT sum(counts * amounts) FROM meals_of_one_sheet
    rows: [167974]
  - sql: SELECT toYYYYMM(`日期`) AS month, sum(close), round(avg(close), 6), sum(millions) FROM shares GROUP BY month
    rows: [202208 6781 308.227273 429.38]
  - sql: SELECT toDate(at) AS day, count() - uniqExact((item, category, shop, price, quantity, at, order_id)), uniqExact(order_id), countIf(quantity < 0), sum(quantity), sum(price * quantity) FROM till GROUP BY day
    rows: [2017-01-03 233 918 15 4014.015 28950.06645]
  - sql: SELECT shop, sum(price * quantity), count() FROM till GROUP BY shop
    rows: [CDLG 10908.82612 1331, CDNL 8059.47867 999, CDXL 9981.76166 1148]
