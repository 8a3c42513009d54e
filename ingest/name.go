package ingest

import (
	"fmt"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// SameName tells whether two names differ at most in case, width or spacing.
func SameName(a, b string) bool { return a == b || foldName(a) == foldName(b) }

// tidyName makes names equal that differ in width or spacing.
func tidyName(name string) string {
	return strings.Join(strings.FieldsFunc(norm.NFKC.String(name), coltype.Invisible), " ")
}

// foldName also makes names equal that differ in case.
func foldName(name string) string { return cases.Fold().String(tidyName(name)) }

func quoteAll(names []string) string {
	const most = 12
	quoted := make([]string, min(len(names), most))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", names[i])
	}
	if len(names) > most {
		quoted = append(quoted, message.Text("name.and_more", "count", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
