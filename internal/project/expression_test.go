package project

import (
	"errors"
	"strings"
	"testing"
)

func TestBarsBetweenConditionsAreRefusedAndAConcatenationIsNot(t *testing.T) {
	for text, refused := range map[string]bool{
		"shop = 'b' || shop = '1'":                    true,
		"金额>1||金额<=-1":                                true,
		"a != 1 || b is null":                         true,
		"a IN (1, 2) || lower(b) NOT LIKE 'x%'":       true,
		"a BETWEEN 1 AND 5 || b > 3":                  true,
		"c AND if(a = 1 || b = 2, x, y) = 0":          true,
		"a || b":                                      false,
		"a || b = c || d":                             false,
		"a = b || c AND c || d != e OR f || g LIKE h": false,
		"a BETWEEN b AND c || d AND e || f = g":       false,
		"(a = b || c) = true":                         false,
		"a = '||' AND b /* || */ = 1":                 false,
		"if(a = 1, 'x', 'y') || b = c":                false,
		"names[a = 1] || b = c":                       false,
		"a = 1 ? b || c = d : e || f = g":             false,
		"CASE WHEN a = 1 THEN b ELSE c END || d = e":  false,
		"arrayExists(x -> x || a = b, c)":             false,
		"multiIf(a = 1, b || c = d, false)":           false,
		"a IN (SELECT b > 1 FROM t WHERE c || d = e)": false,
		"a = $$ = || = $$":                            false,
		"a = b || c # and not d = e":                  false,
	} {
		d := &document{root: mapping()}
		(&Expression{Text: text}).check(d, "filter")
		if err := errors.Join(d.faults...); (err != nil) != refused || refused && !strings.Contains(err.Error(), "write OR") {
			t.Errorf("%s gives %v", text, err)
		}
	}
}
