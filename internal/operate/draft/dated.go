package draft

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/project"
)

var (
	datePlaceholder = regexp.MustCompile(`\{(date|yyyymmdd|yyyymm)\}`)
	revisionIn      = regexp.MustCompile(`(?i)[._-]r(ev)?\d{1,3}\b`)
	extensions      = regexp.MustCompile(`(\.\pL[\pL\d]*)*$`)
)

// PatternFor is the dated pattern for a file, or empty. A relative path starts at the absolute dir.
// It goes by the files beside it as well as by its path.
func PatternFor(dir, path string) string {
	own, found := project.DatedPattern(path)
	if !found {
		return ""
	}
	plain, root := withoutRevision(own), ""
	if !filepath.IsAbs(path) {
		root = filepath.Clean(dir) + "/"
	}
	listed := func(glob string) []string {
		paths, _ := filepath.Glob(ingest.LiteralPattern(root) + glob) // its signs are escaped
		for i := range paths {
			paths[i] = strings.TrimPrefix(paths[i], root)
		}
		return paths
	}
	// A number that is no date, in the place of the date, shows that they are all numbers.
	for _, sibling := range listed((&project.Source{Files: []string{plain}}).Globs()[0]) {
		if _, dated := project.DatedPattern(sibling); !dated {
			return ""
		}
	}
	var revised string
	var hasPlain bool
	revisions := map[string]bool{}
	wide := datePlaceholder.ReplaceAllString(plain, "[0-9]*")
	at := extensions.FindStringIndex(wide)[0]
	for _, sibling := range listed(wide[:at] + "*" + wide[at:]) {
		switch pattern, _ := project.DatedPattern(sibling); {
		case pattern == plain:
			hasPlain = true
		case withoutRevision(pattern) == plain:
			revised, revisions[revisionIn.FindString(sibling)] = cmp.Or(revised, pattern), true
		}
	}
	if len(revisions) > 1 && !hasPlain { // with no first version, _R1 and _R2 may be regions, of which one would replace the other
		return strings.ReplaceAll(own, project.RevisionName, revisionIn.FindString(path))
	} else if own != plain {
		return own
	}
	return cmp.Or(revised, own)
}

func withoutRevision(pattern string) string {
	return strings.ReplaceAll(pattern, project.RevisionName, "")
}

// Date has the feed read its files by a dated pattern, unless that is empty, and gives it a column for their date.
func (f *Feed) Date(pattern string) {
	if f.Pattern = pattern; pattern == "" {
		return
	}
	for f.Day = "day"; f.column(f.Day) != nil; {
		f.Day = "file_" + f.Day
	}
}
