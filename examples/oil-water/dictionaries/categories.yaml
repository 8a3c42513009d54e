columns:
  - {name: category_id, type: string}
  - {name: category, type: string, required: true}
key: [category_id]
rows:
  - [C1, Hot pot]
  - [C2, Barbecue]
  - [C3, Noodles]
  - [C4, Canteen]
  - [C5, Tea house]
