description: The licensed restaurants.
source: {files: reference/generated-restaurants.csv}
columns:
  - {name: restaurant_id, type: string, description: The number of its licence.}
  - {name: restaurant, type: string, required: true, description: Its name.}
  - {name: category_id, type: string, description: Its kind.}
  - {name: district_id, type: string, description: Its district.}
key: [restaurant_id]
label_column: restaurant
lookups:
  - {dictionary: categories, match: category_id, take: category}
  - {dictionary: districts, match: district_id, take: district}
