package database

import "strings"

func doubleQuoted(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func singleQuoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func bracketed(name string) string { return "[" + strings.ReplaceAll(name, "]", "]]") + "]" }

func joined[T Column | entryRun | string](items []T, separator string, sql func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = sql(item)
	}
	return strings.Join(parts, separator)
}
