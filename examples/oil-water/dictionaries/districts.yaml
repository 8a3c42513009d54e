columns:
  - {name: district_id, type: string}
  - {name: district, type: string, required: true}
key: [district_id]
rows:
  - [D1, Riverside]
  - [D2, Old Town]
  - [D3, Lakeview]
  - [D4, Station]
  - [D5, University]
