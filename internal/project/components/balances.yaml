version: 1
description: >-
  Opening and closing balance, their difference, and the daily mean, from daily snapshots of accounts or from their history.
  An account that is gone counts as 0, and a day without rows has the balances of the day before.
parameters:
  balance: {type: column, of: [decimal, int, float], description: An account's balance at the end of the day.}
kpi:
  measures:
    - {name: opening, closing: "${balance}", window: before}
    - {name: closing, closing: "${balance}"}
    - {name: change, expression: closing - opening}
    - {name: daily_avg, label: daily mean, daily_avg: "${balance}"}
examples:
  - name: one of two accounts is closed, and a day has no rows
    rows:
      - {at: 2024-01-31 18:00, balance: 80}
      - {at: 2024-02-01 18:00, balance: 100}
      - {at: 2024-02-01 18:00, balance: 50}
      - {at: 2024-02-03 18:00, balance: 120}
    query: {grain: month}
    expect:
      - {period: 2024-01-01, opening: null, closing: 80, change: null, daily_avg: 80}
      - {period: 2024-02-01, opening: 80, closing: 120, change: 40, daily_avg: 140}
