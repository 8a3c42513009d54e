version: 1
description: A bank's organisations, each under its parent.
parameters:
  id: {type: column, default: org_id, description: The source's column of the code.}
  name: {type: column, default: org, description: Of the name.}
  parent: {type: column, default: parent_id, description: Of the code of the one above. It may be absent.}
dictionary:
  columns:
    - {name: org_id, from: "${id}", type: string}
    - {name: org, from: "${name}", type: string, required: true}
    - {name: parent_id, from: "${parent}", type: string, optional: true}
  key: [org_id]
  parent: parent_id
  label_column: org
examples:
  - name: a code keeps its zeros
    rows: [["001", Head office, null], ["00101", First branch, "001"]]
    expect: [{org_id: "001", parent_id: null}, {org_id: "00101", parent_id: "001"}]
