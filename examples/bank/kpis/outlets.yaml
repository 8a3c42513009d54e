label: Self-service by outlet
feed: outlet_days
dimensions: [{name: org_id, label: outlet}, org]
measures:
  - {name: profit, sum: profit}
  - {name: minutes, hidden: true, sum: minutes}
  - {name: minutes_up, hidden: true, sum: minutes_up}
  - {name: availability, ratio: [minutes_up, minutes], show: "%"}
  - {name: txns, sum: txns}
  - {name: capacity, hidden: true, sum: capacity}
  - {name: usage, ratio: [txns, capacity], show: "%"}
