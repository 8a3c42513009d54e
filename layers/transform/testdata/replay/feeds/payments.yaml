columns: [{name: card, type: string, mask: card}, {name: amount, type: int}]
key: card
