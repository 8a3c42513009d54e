version: 1
description: Merchants, each with its category, its region and the organisation that looks after it.
parameters:
  id: {type: column, default: merchant_id, description: The source's column of the merchant's number.}
  name: {type: column, default: merchant, description: Of its name.}
  category: {type: column, default: category_id, description: Of its category's code.}
  region: {type: column, default: region_id, description: Of its region's code.}
  organisation: {type: column, default: org_id, description: Of its organisation's code.}
dictionary:
  columns:
    - {name: merchant_id, from: "${id}", type: string}
    - {name: merchant, from: "${name}", type: string, required: true}
    - {name: category_id, from: "${category}", type: string, required: true}
    - {name: region_id, from: "${region}", type: string, required: true}
    - {name: org_id, from: "${organisation}", type: string, required: true}
  key: [merchant_id]
examples:
  - name: a merchant needs an organisation
    rows: [[M1, Shop, "5411", R1, O1], [M2, Inn, "7011", R1, null]]
    expect: [{merchant_id: M1, org_id: O1}]
