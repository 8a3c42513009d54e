package ingest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
)

// want is a name that a feed looks for in its source.
type want struct {
	name, folded string
	optional     bool
	// pattern is set for a name with wildcards. Its group spans them.
	pattern *regexp.Regexp
}

// columnWants lists the names that the feed's columns are read from, each once.
func columnWants(feed *project.Feed) []want {
	var wants []want
	places := map[string]int{}
	for _, column := range feed.Columns {
		for _, from := range column.From {
			if feed.FromPath(from) {
				continue
			}
			if at, ok := places[from]; ok {
				wants[at].optional = wants[at].optional && column.MayBeAbsent()
			} else {
				places[from] = len(wants)
				wants = append(wants, want{name: from, folded: foldName(from), optional: column.MayBeAbsent()})
			}
		}
	}
	return wants
}

// wantedOf lists the names that a file must have before it is reshaped.
func wantedOf(feed *project.Feed) []want {
	var wants []want
	switch unpivot, pivot := feed.Source.Unpivot, feed.Source.Pivot; {
	case pivot != nil:
		for _, name := range slices.Concat(pivot.By, []string{pivot.Name, pivot.Value}) {
			wants = append(wants, want{name: name, folded: foldName(name)})
		}
	case unpivot != nil:
		wants = keptWants(feed)
		for _, melt := range unpivot.Values {
			for _, name := range melt.From {
				wants = append(wants, patternWant(name))
			}
		}
	default:
		wants = columnWants(feed)
	}
	return wants
}

func patternWant(name string) want {
	w, tidy := want{name: name, folded: foldName(name)}, tidyName(name)
	if first, end := strings.IndexAny(tidy, "*?"), strings.LastIndexAny(tidy, "*?")+1; first >= 0 {
		wild := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(tidy[first:end]))
		w.pattern = regexp.MustCompile("(?i)^" + regexp.QuoteMeta(tidy[:first]) + "(" + wild + ")" + regexp.QuoteMeta(tidy[end:]) + "$")
	}
	return w
}

func namesOf(wants []want) []string {
	names := make([]string, len(wants))
	for i, w := range wants {
		names[i] = w.name
	}
	return names
}
