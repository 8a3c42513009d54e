//go:build reference

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"go.yaml.in/yaml/v3"
)

// referenceData holds public files that may not be redistributed. It lies beside the checkout.
const referenceData = "../../../shared/data"

// referenceCase is a project over some of those files, and the answers that their SOURCES.md gives.
type referenceCase struct {
	// Project has each file's text, in which $DATA stands for referenceData.
	Project files
	// Batches has the feed, read, loaded and rejected of each batch.
	Batches []string
	Answers []struct {
		SQL string
		// Rows has each row's values, as valuesOf gives them.
		Rows []string
	}
}

func referenceFolder(t *testing.T) string {
	folder, err := filepath.Abs(referenceData)
	must(t, err)
	return folder
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return content
}

// valuesOf gives a query's rows, sorted, as their values with spaces between. Numbers lose their trailing zeros.
func valuesOf(o outcome) (rows []string) {
	var objects []yaml.Node // unlike a map, a node keeps the order of the columns
	must(o.t, yaml.Unmarshal([]byte(o.stdout), &objects))
	for _, object := range objects {
		var values []string
		for pair := range slices.Chunk(object.Content, 2) {
			values = append(values, pair[1].Value)
			if pair[1].Tag == "!!float" {
				values[len(values)-1] = decimal.RequireFromString(pair[1].Value).String()
			}
		}
		rows = append(rows, strings.Join(values, " "))
	}
	slices.Sort(rows)
	return rows
}

func TestReferenceAnswers(t *testing.T) {
	paths, _ := filepath.Glob("testdata/reference/*.yaml")
	var cases strings.Builder
	for _, path := range paths {
		text := contentOf(t, path)
		cases.Write(text)
		t.Run(filepath.Base(path), func(t *testing.T) {
			var c referenceCase
			if err := yaml.Unmarshal([]byte(strings.ReplaceAll(string(text), "$DATA", referenceFolder(t))), &c); err != nil || c.Answers == nil {
				t.Fatalf("the case has no answers: %v", err)
			}
			u := newOperator(t, c.Project)
			u.does("run").has("feed read loaded rejected", c.Batches...)
			for _, answer := range c.Answers {
				if got := valuesOf(u.does("sql", answer.SQL)); !slices.Equal(got, answer.Rows) {
					t.Errorf("%s\n got: %q\nwant: %q", answer.SQL, got, answer.Rows)
				}
			}
		})
	}
	for line := range strings.Lines(string(contentOf(t, filepath.Join(referenceData, "SHA256SUMS")))) {
		if file := strings.TrimPrefix(strings.Fields(line)[1], "./"); !strings.HasPrefix(file, "csv-spectrum/") && !strings.Contains(cases.String(), "$DATA/"+file) {
			t.Errorf("no case reads %s", file)
		}
	}
}

func TestReferenceCSVSpectrum(t *testing.T) {
	answers, _ := filepath.Glob(filepath.Join(referenceFolder(t), "csv-spectrum/json/*.json"))
	if len(answers) != 11 {
		t.Fatalf("%d cases were found, want 11", len(answers))
	}
	for _, answer := range answers {
		name := strings.TrimSuffix(filepath.Base(answer), ".json")
		t.Run(name, func(t *testing.T) {
			var records []map[string]string
			must(t, json.Unmarshal(contentOf(t, answer), &records))
			names := slices.Sorted(maps.Keys(records[0]))
			feed := fmt.Sprintf("source: {files: %q}\ncolumns:\n", filepath.Join(referenceFolder(t), "csv-spectrum/csvs", name+".csv"))
			var selected []string
			for _, column := range names {
				selected = append(selected, "ifNull(`"+column+"`, '')")
				feed += "  - {name: " + column + ", type: string, trim: false}\n"
			}
			var want []string
			for _, record := range records {
				var values []string
				for _, column := range names {
					values = append(values, strings.ReplaceAll(record[column], "\r\n", "\n"))
				}
				want = append(want, strings.Join(values, " "))
			}
			slices.Sort(want)
			u := newOperator(t, files{"feeds/f.yaml": feed})
			u.does("run")
			if got := valuesOf(u.does("sql", "SELECT "+strings.Join(selected, ", ")+" FROM f")); !slices.Equal(got, want) {
				t.Errorf("rows = %q, want %q", got, want)
			}
		})
	}
}
