version: 1
description: Merchant categories, such as MCC codes, which may be grouped under others.
parameters:
  id: {type: column, default: category_id, description: The source's column of the code.}
  name: {type: column, default: category, description: Of the name.}
  parent: {type: column, default: parent_id, description: Of the code of the one above. It may be absent.}
dictionary:
  columns:
    - {name: category_id, from: "${id}", type: string}
    - {name: category, from: "${name}", type: string, required: true}
    - {name: parent_id, from: "${parent}", type: string, optional: true}
  key: [category_id]
  parent: parent_id
examples:
  - name: a category needs a name
    rows: [["5411", Groceries, null], ["5812", null, null]]
    expect: [{category_id: "5411", category: Groceries}]
