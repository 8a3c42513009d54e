package shipment

import (
	"fmt"
	"strings"
	"testing"

	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/testenv"
)

func TestAShipmentMustComeNextInItsSeries(t *testing.T) {
	last := control.Link{Series: 100, Sequence: 2, Packed: 120}
	for name, c := range map[string]struct {
		s    Shipment
		want string
	}{
		"the next":             {Shipment{Link: control.Link{Series: 100, Sequence: 3, Packed: 130}, Previous: 120}, "applies"},
		"the last again":       {Shipment{Link: last, Previous: 100}, "repeated"},
		"an earlier one":       {Shipment{Link: control.Link{Series: 100, Sequence: 1, Packed: 100}}, "repeated"},
		"of an older series":   {Shipment{Link: control.Link{Series: 50, Sequence: 7, Packed: 90}}, "repeated"},
		"after a gap":          {Shipment{Link: control.Link{Series: 100, Sequence: 4, Packed: 140}, Previous: 130}, "waits for bundle 3"},
		"a fork":               {Shipment{Link: control.Link{Series: 100, Sequence: 3, Packed: 130}, Previous: 110}, "does not continue bundle 2"},
		"a series begun anew":  {Shipment{Link: control.Link{Series: 200, Sequence: 1, Packed: 200}, Anew: true}, "applies"},
		"an unasked series":    {Shipment{Link: control.Link{Series: 200, Sequence: 1, Packed: 200}}, "does not continue bundle 2"},
		"a new series' second": {Shipment{Link: control.Link{Series: 200, Sequence: 2, Packed: 210}}, "waits for bundle 1"},
	} {
		got := "applies"
		if repeated, err := c.s.follows(last); err != nil {
			got = err.Error()
		} else if repeated {
			got = "repeated"
		}
		assert.Check(t, strings.Contains(got, c.want), "%s: %s", name, got)
	}
}

func TestHeadOfficeTakesOnlyColumnsThatItCanHold(t *testing.T) {
	folder := testenv.New(t, testenv.Files{
		project.File:   "branches: {names: [east]}",
		"feeds/f.yaml": "source: {branches: all}\ntime: day\ncolumns: [{name: day, type: date}, {name: n, type: int}, {name: card, type: string, mask: card}]",
	})
	office := &feedtx.Locked{Feed: folder.Load().Feeds[0]}
	day, n := project.Field{Name: "day", Type: coltype.Date}, project.Field{Name: "n", Type: coltype.Int}
	for want, fields := range map[string][]project.Field{
		"`day`, `n`, NULL, 'east'": {n, day},
		"lacks the column":         {n},
		"has no place":             {day, {Name: "more", Type: coltype.Int}},
		"cannot hold":              {day, {Name: "n", Type: coltype.Float}},
		"in clear":                 {day, {Name: "card", Type: coltype.String}},
		"give both the same mask":  {day, {Name: "card", Type: coltype.String, Mask: project.Mask{Kind: project.MaskHash}}},
	} {
		values, err := valuesFrom(office, &Shipment{Branch: "east", Time: "day", Fields: fields})
		assert.Check(t, strings.Contains(fmt.Sprint(values, err), want), "%s%v, want %s", values, err, want)
	}
}
