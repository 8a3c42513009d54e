package values

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

func TestAValueStaysAValue(t *testing.T) {
	var set Set
	if err := yaml.Unmarshal([]byte(`{org: 007, floor: -5, evil: "x') OR ('1\\", to: [a, b], none: [], source: {files: x}, blank: }`), &set.Own); err != nil {
		t.Fatal(err)
	}
	for written, want := range map[string]string{
		"filter: a = ${org} AND b = 1-${floor} -- ${blank}":        "filter: a = '007' AND b = 1-(-5) -- ${blank}",
		"filter: a = ${evil} OR a LIKE '${evil}%'":                 `filter: a = 'x\') OR (\'1\\' OR a LIKE 'x\') OR (\'1\\%'`,
		"check: a IN ${to} OR a IN ${none}":                        "check: a IN ('a', 'b') OR a IN (NULL)",
		`{to: ["${to}", c], source: "${source}", at: "${other}/"}`: `{to: [a, b, c], source: {files: x}, at: "${other}/"}`,
		"sections: [{where: 'org=${org}'}]":                        "sections: [{where: 'org=007'}]",
		"filter: a IN ${floor} AND b NOT IN (${org})":              "filter: a IN ('-5') AND b NOT IN (('007'))",
		"filter: a <> ${evil} AND b > ${org}":                      `filter: a <> 'x\') OR (\'1\\' AND b > '007'`,
		"filter: a BETWEEN 1 AND ${evil}":                          "used as a number",
		"files: ${blank}":                                          "the value blank is not set",
		"files: in/${to}":                                          "cannot be a list",
		"filter: a = ${source}":                                    "must be a text, a number or a list",
	} {
		var root yaml.Node
		if err := yaml.Unmarshal([]byte(written), &root); err != nil {
			t.Fatal(err)
		}
		fault := ""
		filled, err := yaml.Marshal(Filler{Set: set, Fail: func(_ int, err error) { fault = err.Error() }}.Tree(root.Content[0]))
		if err != nil || fault == "" && strings.TrimSpace(string(filled)) != want || fault != "" && !strings.Contains(fault, want) {
			t.Errorf("%s gives %s%s, want %s: %v", written, filled, fault, want, err)
		}
	}
}
