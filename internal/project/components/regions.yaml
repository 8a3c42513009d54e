version: 1
description: Regions, each within a larger one.
parameters:
  id: {type: column, default: region_id, description: The source's column of the code.}
  name: {type: column, default: region, description: Of the name.}
  parent: {type: column, default: parent_id, description: Of the code of the one above. It may be absent.}
dictionary:
  columns:
    - {name: region_id, from: "${id}", type: string}
    - {name: region, from: "${name}", type: string, required: true}
    - {name: parent_id, from: "${parent}", type: string, optional: true}
  key: [region_id]
  parent: parent_id
examples:
  - name: a city lies in its province
    rows: [["330000", 浙江, null], ["330100", 杭州, "330000"]]
    expect: [{region: 浙江, parent_id: null}, {region: 杭州, parent_id: "330000"}]
