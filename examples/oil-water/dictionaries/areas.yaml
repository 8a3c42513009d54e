description: The districts under the sides of the city, for drilling down.
columns:
  - {name: area, type: string, description: "The city, one of its sides, or a district."}
  - {name: part_of, type: string, description: The area that it lies in.}
key: [area]
parent: part_of
rows:
  - [City, null]
  - [East side, City]
  - [West side, City]
  - [Riverside, East side]
  - [Old Town, East side]
  - [Station, East side]
  - [Lakeview, West side]
  - [University, West side]
