package main

import "fmt"

func counted(from, to int) (payloads []string) {
	for n := from; n <= to; n++ {
		payloads = append(payloads, fmt.Sprintf(`{"values": {"n": %d}}`, n))
	}
	return payloads
}

const allSales = "SELECT arrayStringConcat(arraySort(groupArray(n)), ' ') AS n FROM sales"
