package main

import (
	"strings"
	"testing"
)

// capture is a way in which every change to a table is followed.
type capture struct{ kind, increment string }

var captures = []capture{
	{postgres, "trigger"}, {mariadb, "trigger"}, {sqlite, "trigger"}, {postgres, "log"}, {mariadb, "log"},
}

func onEachCapture(t *testing.T, captures []capture, test func(b *business, increment string)) {
	for _, c := range captures {
		t.Run(c.kind+" "+c.increment, func(t *testing.T) {
			t.Parallel()
			test(newBusiness(t, c.kind), c.increment)
		})
	}
}

// follows writes the feed sales with an increment, and sets its capture up.
func (b *business) follows(increment, rest string) {
	b.t.Helper()
	b.feedsSales("increment: "+increment, rest)
	if increment == "trigger" {
		b.does("connections", "capture", "sales", "--install")
	}
}

// owned is the name of the feed's change table or slot.
func (b *business) owned() string {
	statement := b.does("connections", "capture", "sales").rows("statement")[0]
	return statement[strings.Index(statement, "decant_"):][:len("decant_"+b.Name+"_sales_")+6]
}
