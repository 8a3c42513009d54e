package project

import (
	"strings"
)

// Conditions reads a list of NAME=VALUE into each name's values. Spaces around a name are dropped, and those of a value count.
func Conditions(list []string) (map[string][]string, error) {
	values := map[string][]string{}
	for _, condition := range list {
		name, value, found := strings.Cut(condition, "=")
		if !found {
			return nil, Usage("project.condition_invalid", "text", condition)
		}
		name = strings.TrimSpace(name)
		values[name] = append(values[name], value)
	}
	return values, nil
}
