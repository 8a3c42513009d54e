package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/testenv"
)

// asCommand names the variable that makes the test binary `decant` itself, for tests that kill it.
const asCommand = "DECANT_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	testenv.Main(m)
}

type files = testenv.Files

// operator runs commands on a project of its own, through the same code as main.
type operator struct {
	*testenv.Project
	t *testing.T
	// archive is the address of its storage, or empty for its own folder.
	archive string
}

func newOperator(t *testing.T, project files) *operator {
	t.Helper()
	return &operator{Project: testenv.New(t, project), t: t}
}

// outcome is what a command left behind.
type outcome struct {
	t              *testing.T
	args           []string
	status         int
	stdout, stderr string
}

// types runs a command as it is given.
func (u *operator) types(args ...string) outcome {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	a := &app{stdout: &stdout, stderr: &stderr, addresses: u.Addresses()}
	a.addresses.Archive = u.archive
	status := a.execute(u.t.Context(), append([]string{"-C", u.Dir}, args...))
	return outcome{u.t, args, status, stdout.String(), stderr.String()}
}

// exits runs a command with --json, and demands its exit status.
func (u *operator) exits(status int, args ...string) outcome {
	u.t.Helper()
	o := u.types(append(args, "--json")...)
	if o.status != status {
		u.t.Fatalf("%q: exit %d, want %d\n%s%s", args, o.status, status, o.stdout, o.stderr)
	}
	return o
}

// does runs a command that must succeed.
func (u *operator) does(args ...string) outcome {
	u.t.Helper()
	return u.exits(exitDone, args...)
}

// sees demands the values of a query's one column, or of several joined by spaces.
func (u *operator) sees(query, columns string, want ...string) {
	u.t.Helper()
	u.does("sql", query).has(columns, want...)
}

// rows gives each object of the output as the values of some keys, joined by spaces.
// A key may be a path, such as values.amount or problems.0.rule.
func (o outcome) rows(keys string) []string {
	o.t.Helper()
	var objects []json.RawMessage
	if err := json.Unmarshal([]byte(o.stdout), &objects); err != nil {
		o.t.Fatalf("%q: the output is no JSON array: %v\n%s", o.args, err, o.stdout)
	}
	rows := make([]string, len(objects))
	for i, object := range objects {
		var values []string
		for key := range strings.FieldsSeq(keys) {
			values = append(values, follow(object, strings.Split(key, ".")))
		}
		rows[i] = strings.Join(values, " ")
	}
	return rows
}

func follow(value json.RawMessage, path []string) string {
	for _, step := range path {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if json.Unmarshal(value, &object) == nil && object[step] != nil {
			value = object[step]
		} else if at := int(step[0] - '0'); json.Unmarshal(value, &list) == nil && at < len(list) {
			value = list[at]
		} else {
			return "absent"
		}
	}
	text := string(value)
	_ = json.Unmarshal(value, &text) // anything but a string stays as it is written
	return text
}

// has demands the whole output, as rows gives it.
func (o outcome) has(keys string, want ...string) outcome {
	o.t.Helper()
	if got := o.rows(keys); strings.Join(got, "\n") != strings.Join(want, "\n") {
		o.t.Fatalf("%q: %s\n got: %q\nwant: %q\n%s", o.args, keys, got, want, o.stderr)
	}
	return o
}

// says demands pieces of text, on either stream.
func (o outcome) says(pieces ...string) outcome {
	o.t.Helper()
	for _, piece := range pieces {
		if !strings.Contains(o.stdout+o.stderr, piece) {
			o.t.Fatalf("%q does not say %q:\n%s%s", o.args, piece, o.stdout, o.stderr)
		}
	}
	return o
}

// hides demands that pieces of text are on neither stream.
func (o outcome) hides(pieces ...string) outcome {
	o.t.Helper()
	for _, piece := range pieces {
		if strings.Contains(o.stdout+o.stderr, piece) {
			o.t.Fatalf("%q shows %q:\n%s%s", o.args, piece, o.stdout, o.stderr)
		}
	}
	return o
}

const accounts = "status read loaded unchanged duplicate filtered rejected deleted"
