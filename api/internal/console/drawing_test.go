package console

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestOddValuesStillMakeAChart(t *testing.T) {
	for _, values := range [][]float64{{0}, {0, 0}, {-5, 3}, {-5, -5}, {missing, 1, missing}, {1e-9, 2e-9}, {1e30, -1e30}} {
		for _, kind := range []chartKind{lines, stacks, bars} {
			c, err := plot{kind, strings.Split("abc"[:len(values)], ""), []string{"series"}, [][]float64{values}}.draw("title", 720)
			if err != nil {
				t.Fatalf("kind %d of %v: %v", kind, values, err)
			}
			_, encoded, _ := strings.Cut(string(c.Narrow), ",")
			if svg, _ := base64.StdEncoding.DecodeString(encoded); !strings.Contains(string(svg), ">a</text>") || strings.Contains(string(svg), "NaN") {
				t.Errorf("kind %d of %v is %s", kind, values, svg)
			}
		}
	}
}

func TestAnEdgePassesBesideTheNodesBetweenItsEnds(t *testing.T) {
	first, between := &node{id: "first"}, &node{id: "between", after: []string{"first"}}
	last := &node{id: "last", after: []string{"first", "between"}}
	layOut("", []*node{first, between, last})
	if lane := last.inputs[0]; lane.X != between.X || lane.Y >= between.Y && lane.Y <= between.Y+nodeHeight || last.X <= between.X || between.X <= first.X {
		t.Errorf("the lane is at %d,%d, and the node at %d,%d", lane.X, lane.Y, between.X, between.Y)
	}
}
