package project

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

var namePattern = regexp.MustCompile(`^\pL[\pL\pN_-]*$`)

// RejectsViewPrefix and a feed's name make that of the view of its rejects. No feed can have such a name.
const RejectsViewPrefix = "_rejects_"

// KPIViewPrefix begins the name of a KPI's view.
const KPIViewPrefix = "kpi_"

// checkName keeps users' names apart from Decant's own, which start with "_" or hold "@".
func (d *document) checkName(path string, kind message.Code, name string) {
	switch {
	case name == "":
		d.fail(path, "name.missing", "kind", message.New(kind))
	case !namePattern.MatchString(name):
		d.fail(path, "name.invalid", "kind", message.New(kind), "name", name)
	}
}

// checkStoreName also bounds a name that ClickHouse escapes into the names of files.
func (d *document) checkStoreName(path string, kind message.Code, name string) {
	d.checkName(path, kind, name)
	if tooLongForStore(name) {
		d.fail(path, "name.too_long", "kind", message.New(kind), "name", name)
	}
}

// CheckFeedName gives a UsageError for a name that no feed can have.
func CheckFeedName(name string) error {
	return faultOf(func(d *document) { d.checkStoreName("", "noun.feed", name) })
}

// CheckProjectName does the same for a project.
func CheckProjectName(name string) error {
	return faultOf(func(d *document) { d.checkProjectName(name) })
}

func faultOf(check func(*document)) error {
	d := &document{root: &yaml.Node{}}
	check(d)
	if d.faults != nil {
		return AsUsage(errors.Unwrap(d.faults[0]))
	}
	return nil
}

func (d *document) checkProjectName(name string) {
	d.checkStoreName("name", "noun.project", name)
	layer := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	if slices.Contains([]string{"system", "default", "information_schema"}, strings.ToLower(name)) ||
		slices.ContainsFunc([]string{"_ods", "_stg", "_dw", "_shard"}, layer) {
		d.fail("name", "name.reserved", "name", name)
	}
}

func tooLongForStore(name string) bool { return len(name) > 50 || len(url.PathEscape(name)) > 90 }

var notInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// NameFor makes a valid name of a source's own, and one that is not taken.
func NameFor(original string, taken func(name string) bool) string {
	base := strings.Trim(notInName.ReplaceAllString(original, "_"), "_-")
	if base == "" || !unicode.IsLetter([]rune(base)[0]) {
		base = "c" + base
	}
	name := base
	for n := 2; taken(name); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}

// FeedNameFor makes a feed's name of a table's.
func FeedNameFor(table string) string {
	name := []rune(NameFor(table, func(string) bool { return false }))
	for tooLongForStore(string(name)) {
		name = name[:len(name)-1]
	}
	return string(name)
}
