package database

import (
	"testing"

	"github.com/decant-etl/decant/internal/project"
)

func TestAnOverlapTakesNoCursorBelowZero(t *testing.T) {
	c := &cursor{Column: postgres.column("id", "bigint"), Increment: project.Increment{OverlapCount: 1000}}
	for high, want := range map[string]string{"5000": "4000", "7": "0", "-7": "-1007"} {
		if got, err := c.back(high, ""); got != want || err != nil {
			t.Errorf("from %s: got %q and %v, want %q", high, got, err, want)
		}
	}
}
