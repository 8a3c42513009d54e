description: The HJ 212 codes of what the separators measure, in the standard's editions of 2017 and 2005
columns:
  - {name: code, type: string, description: The code in a packet.}
  - {name: factor, type: string, description: What is measured.}
  - {name: unit, type: string, description: The unit of its values.}
key: [code]
rows:
  - [w22001, oil, mg/L]
  - ["080", oil, mg/L]
  - [w00000, flow, L/s]
  - [B01, flow, L/s]
  - [w01010, temperature, °C]
