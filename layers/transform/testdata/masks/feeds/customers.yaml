columns:
  - {name: 证件号, type: string, mask: hash}
  - {name: card, type: string, mask: card}
  - {name: phone, type: string, mask: phone}
  - {name: mail, type: string, mask: email}
  - {name: name, type: string, mask: name}
key: 证件号
load: sync
