version: 1
description: >-
  Mean and peak of a reading, exceedances of a limit, completeness and offline devices. A device is
  expected from the period of its first reading on, and is offline in a period in which it sent none.
parameters:
  device: {type: column, of: [string, int], description: The device that sent a reading.}
  value: {type: column, of: [decimal, int, float], description: What it measured.}
  time: {type: column, of: [datetime, date], description: When it measured.}
  limit: {type: number, description: A value above this is an exceedance.}
  interval_minutes: {type: number, description: The time from one reading of a device to its next.}
needs:
  rules:
    - {name: not_in_future, check: "${time} <= now()", message: the device's clock is ahead}
kpi:
  measures:
    - {name: readings, count: "${value}"}
    - {name: mean, avg: "${value}"}
    - {name: peak, max: "${value}"}
    - {name: exceedances, label: "over ${limit}", count: "*", where: "${value} > ${limit}"}
    - {name: exceedance_rate, label: share over, ratio: [exceedances, readings]}
    - {name: seconds, hidden: true, elapsed: seconds}
    - {name: reporting, hidden: true, distinct: "${device}"}
    - {name: devices, distinct: "${device}", window: to_date}
    - {name: completeness, expression: "readings / (devices * seconds / 60 / ${interval_minutes})"}
    - {name: offline, expression: devices - reporting}
examples:
  - name: one of two devices falls silent, and another's clock jumps
    with: {limit: 100, interval_minutes: 720}
    rows:
      - {time: 2024-03-01 00:00, device: A, value: 100}
      - {time: 2024-03-01 12:00, device: A, value: 130}
      - {time: 2024-03-01 12:00, device: B, value: 40}
      - {time: 2024-03-02 00:00, device: A, value: 20}
      - {time: 2224-03-02 12:00, device: A, value: 20}
    query: {grain: day}
    expect:
      - {period: 2024-03-01, readings: 3, mean: 90, peak: 130, exceedances: 1, completeness: 0.75, devices: 2, offline: 0}
      - {period: 2024-03-02, readings: 1, mean: 20, peak: 20, exceedances: 0, completeness: 0.25, devices: 2, offline: 1}
