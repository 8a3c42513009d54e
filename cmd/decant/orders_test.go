package main

import (
	"fmt"
	"strings"
)

// orders is a small feed, to which tests add keys.
const orders = `source: {files: inbox/*.csv}
columns:
  - {name: id, type: int}
  - {name: day, type: date}
  - {name: amount, type: decimal, scale: 2}
time: day
`

const (
	header     = "id,day,amount\n"
	allOrders  = "SELECT id, amount FROM orders ORDER BY id, amount"
	orderCells = "id amount"
)

var pushed = strings.Replace(orders, "files: inbox/*.csv", "push: true, every: 1s", 1)

func sale(id int) string {
	return fmt.Sprintf(`{"id": %d, "day": "2024-01-01", "amount": %[1]d}`+"\n", id)
}
