package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oasdiff/oasdiff/checker"
	"github.com/oasdiff/oasdiff/diff"
)

var releasedOpenAPI = filepath.Join(releasedFolder, "openapi.json")

// apiLevels are where Decant promises more than oasdiff assumes, or less: generated clients use the names of
// operations and schemas, and an answer may gain a key or a value.
var apiLevels = map[string]checker.Level{
	checker.APIOperationIdRemovedId:               checker.ERR,
	checker.APISchemasRemovedId:                   checker.ERR,
	checker.APIComponentsSecurityRemovedId:        checker.ERR,
	checker.RequestParameterDefaultValueChangedId: checker.ERR,
	checker.RequestParameterDefaultValueRemovedId: checker.ERR,
	checker.RequestPropertyDefaultValueChangedId:  checker.ERR,
	checker.RequestPropertyDefaultValueRemovedId:  checker.ERR,
	checker.ResponseOptionalPropertyRemovedId:     checker.ERR,
	checker.ResponsePropertyEnumValueRemovedId:    checker.ERR,
	checker.ResponseNonSuccessStatusRemovedId:     checker.ERR,
	checker.ResponseRequiredPropertyAddedId:       checker.INFO,
	checker.ResponseOptionalPropertyAddedId:       checker.INFO,
	checker.ResponsePropertyEnumValueAddedId:      checker.INFO,
}

// apiBreaks lists what a client of the released API would stumble over in another.
func apiBreaks(t *testing.T, document []byte) (found []string) {
	released, err := openapi3.NewLoader().LoadFromFile(releasedOpenAPI)
	must(t, err)
	current, err := openapi3.NewLoader().LoadFromData(document)
	must(t, err)
	changes, err := diff.Get(diff.NewConfig(), released, current)
	must(t, err)
	for _, change := range checker.CheckBackwardCompatibility(checker.NewConfig(checker.GetAllChecks(), checker.WithSeverityLevels(apiLevels)), changes) {
		found = append(found, fmt.Sprintln(change.GetOperation(), change.GetPath(), change.GetUncolorizedText(checker.NewDefaultLocalizer())))
	}
	return append(found, rolesOf(current).breaks(rolesOf(released))...)
}

// rolesOf has what oasdiff does not judge: where the routes are, and who may call each.
func rolesOf(document *openapi3.T) (s surface) {
	for _, server := range document.Servers {
		s.promise("server", server.URL)
	}
	for route, item := range document.Paths.Map() {
		for method, operation := range item.Operations() {
			s.promise(method+" "+route, "for", fmt.Sprint(operation.Extensions["x-role"]))
		}
	}
	return s
}

func TestReleasedAPIIsKept(t *testing.T) {
	t.Parallel()
	u := newOperator(t, nil)
	document := []byte(u.clientOf(u.servesWhenReady(), "--role sender").gets("/openapi.json").is(http.StatusOK).stdout)
	if found := apiBreaks(t, document); found != nil {
		t.Fatalf("this build breaks with %s:\n%s", releasedOpenAPI, strings.Join(found, "\n"))
	}
	if *releasing {
		var indented bytes.Buffer
		must(t, json.Indent(&indented, bytes.TrimSpace(document), "", "\t"))
		must(t, os.WriteFile(releasedOpenAPI, append(indented.Bytes(), '\n'), 0o644))
	}
}

func TestTheAPIMayGrowButNotShrink(t *testing.T) {
	t.Parallel()
	released, err := os.ReadFile(releasedOpenAPI)
	must(t, err)
	for _, change := range []struct {
		from, to string
		breaks   bool
	}{
		{`"maximum": 100000`, `"maximum": 200000`, false},
		{`"maximum": 100000`, `"maximum": 10`, true},
		{`"xlsx"`, `"xlsx", "ods"`, false},
		{`"xlsx"`, `"ods"`, true},
		{`"/audit"`, `"/log"`, true},
		{`"get-audit"`, `"get-log"`, true},
		{`"x-role": "operator"`, `"x-role": "admin"`, true},
		{`"name": "cursor"`, `"name": "after"`, true},
		{`"next": {`, `"more": {"type": "string"}, "next": {`, false},
		{`"next": {`, `"more": {`, true},
		{`AuditEntry"`, `LogEntry"`, true},
	} {
		changed := bytes.ReplaceAll(released, []byte(change.from), []byte(change.to))
		if found := apiBreaks(t, changed); bytes.Equal(changed, released) || (found != nil) != change.breaks {
			t.Errorf("%s to %s: breaks = %q", change.from, change.to, found)
		}
	}
}
