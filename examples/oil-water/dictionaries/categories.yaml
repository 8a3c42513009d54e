description: The kinds of restaurant.
columns:
  - {name: category_id, type: string, description: The code of the kind.}
  - {name: category, type: string, required: true, description: What kind of food the restaurant serves.}
key: [category_id]
rows:
  - [C1, Hot pot]
  - [C2, Barbecue]
  - [C3, Noodles]
  - [C4, Canteen]
  - [C5, Tea house]
