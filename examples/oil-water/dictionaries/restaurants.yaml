source: {files: reference/generated-restaurants.csv}
columns:
  - {name: restaurant_id, type: string}
  - {name: restaurant, type: string, required: true}
  - {name: category_id, type: string}
  - {name: district_id, type: string}
key: [restaurant_id]
lookups:
  - {dictionary: categories, match: category_id, take: category}
  - {dictionary: districts, match: district_id, take: district}
