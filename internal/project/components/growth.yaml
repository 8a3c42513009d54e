version: 1
description: >-
  New, active, dormant and total merchants or terminals, from a feed of their activity. One is new in
  the period of its first row, and dormant when it has had none for some days at the period's end.
parameters:
  entity: {type: column, of: [string, int], description: The merchant or terminal.}
  dormant_days: {type: number, default: 90, description: The days without a row that make one dormant.}
kpi:
  measures:
    - {name: earlier, hidden: true, distinct: "${entity}", window: before}
    - {name: recent, hidden: true, distinct: "${entity}", window: "${dormant_days}d"}
    - {name: new, expression: total - earlier}
    - {name: active, distinct: "${entity}"}
    - {name: dormant, expression: total - recent}
    - {name: total, distinct: "${entity}", window: to_date}
examples:
  - name: one merchant falls dormant and comes back
    with: {dormant_days: 45}
    rows:
      - {at: 2024-01-10 12:00, entity: M1}
      - {at: 2024-01-20 12:00, entity: M2}
      - {at: 2024-02-05 12:00, entity: M3}
      - {at: 2024-03-05 12:00, entity: M1}
    query: {grain: month}
    expect:
      - {period: 2024-01-01, new: 2, active: 2, dormant: 0, total: 2}
      - {period: 2024-02-01, new: 1, active: 1, dormant: 1, total: 3}
      - {period: 2024-03-01, new: 0, active: 1, dormant: 2, total: 3}
