use: organisations@1
rows:
  - ["000", Head office, null]
  - ["100", North branch, "000"]
  - ["101", Hill Road, "100"]
  - ["102", Market Street, "100"]
  - ["200", South branch, "000"]
  - ["201", Harbour, "200"]
  - ["202", Garden Lane, "200"]
