description: The city's districts.
columns:
  - {name: district_id, type: string, description: The code of the district.}
  - {name: district, type: string, required: true, description: The district whose regulator is in charge.}
key: [district_id]
rows:
  - [D1, Riverside]
  - [D2, Old Town]
  - [D3, Lakeview]
  - [D4, Station]
  - [D5, University]
