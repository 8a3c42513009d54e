package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
)

// shownFile is YAML in the manual. Its path is the line before it or its first comment.
var shownFile = regexp.MustCompile("(?ms)^(?:`([^` ]+)`:\n\n)?```yaml\n(?:# (\\S+\\.yaml)\\b[^\n]*\n)?(.*?)^```$")

const someColumns = "columns: [{name: id, type: int}, {name: day, type: date}, {name: city, type: string}, {name: amount, type: int}]\nkey: id\ntime: day\n"

// assumedFiles are what the pages' examples refer to, and do not show.
var assumedFiles = files{
	"feeds/sales.yaml":                someColumns,
	"feeds/txns.yaml":                 "source: {files: '{date}/txns.csv'}\n" + someColumns,
	"feeds/accounts.yaml":             "source: {files: '{date}/accounts.csv'}\n" + someColumns,
	"feeds/transactions.yaml":         someColumns,
	"dictionaries/devices.yaml":       "columns: [{name: device_id, type: string}, {name: org_id, type: string}]\nkey: device_id\nrows: []",
	"dictionaries/kinds.yaml":         "columns: [{name: kind, type: string}, {name: name, type: string}]\nkey: kind\nrows: []",
	"dictionaries/organisations.yaml": "columns: [{name: org_id, type: string}]\nkey: org_id\nrows: []",
	"components/cash.yaml":            "version: 1\nkpi: {measures: [{name: rows, count: '*'}]}",
	"kpis/takings.yaml":               "feed: takings\ndimensions: [city]\nmeasures: [{name: total, sum: amount}]",
	"kpis/cash.yaml":                  "feed: takings\ndimensions: [branch]\nmeasures: [{name: total, sum: amount}]",
	"reports/morning.yaml":            "sections: [{title: Cash, kpi: cash}]\nsend: [{folder: sent}]",
	"feeds/takings.yaml":              "columns: [{name: city, type: string}, {name: branch, type: string}, {name: amount, type: int}]",
}

// assumedConnections serve a page whose decant.yaml, if it shows one, declares none.
const assumedConnections = "connections: {core: {url: 'sqlite:core.db'}, drop: {url: 'sftp://decant@example.com/in', host_key: key}}\n"

// TestManualFilesAreRead covers the YAML that is not run. A block must be sound beside one of the decant.yaml files above it, or none.
func TestManualFilesAreRead(t *testing.T) {
	t.Parallel()
	read := 0
	for name, page := range manualPages(t) {
		if slices.Contains(kpiPages, name) {
			continue
		}
		settings := []string{""}
		for section := range strings.SplitSeq(page, "\n## ") {
			if exampleCommand.MatchString(section) {
				continue
			}
			for _, block := range shownFile.FindAllStringSubmatch(section, -1) {
				path, text := cmp.Or(block[1], block[2]), block[3]
				if path == project.File {
					settings = append(settings, text)
				}
				read++
				var err error
				if !slices.ContainsFunc(settings, func(beside string) bool {
					err = readShown(t, beside, path, text)
					return err == nil
				}) {
					t.Errorf("%s: %v, in\n%s", name, err, text)
				}
			}
		}
	}
	if read == 0 {
		t.Error("the manual shows no YAML")
	}
}

// readShown takes a block without a path for a job or a feed, and gives a feed that shows no columns some.
func readShown(t *testing.T, settings, path, text string) error {
	p := testenv.New(t, assumedFiles)
	if path == project.File {
		settings = text
	} else if strings.Contains(text, "steps:") {
		path = cmp.Or(path, "jobs/shown.yaml")
	}
	path, text = cmp.Or(path, "feeds/shown.yaml"), strings.Replace(text, "columns: …\n", "", 1)
	if strings.HasPrefix(path, "feeds/") && !strings.Contains(text, "columns:") {
		text += someColumns
	}
	if strings.HasPrefix(path, "models/") {
		p.Write(files{strings.TrimSuffix(path, ".yaml") + ".sql": "SELECT 1"})
	}
	if !strings.Contains(settings, "connections:") {
		settings += assumedConnections
	}
	p.Write(files{path: text})
	p.Write(files{project.File: settings})
	loaded, err := project.Load(p.Dir)
	if err != nil {
		return err
	}
	for _, check := range loaded.CheckNames() {
		if _, err := loaded.Check(check); err != nil {
			return err
		}
	}
	return nil
}
