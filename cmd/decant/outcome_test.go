package main

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// outcome is what a command left behind.
type outcome struct {
	t              *testing.T
	args           []string
	status         int
	stdout, stderr string
}

const accounts = "status read loaded unchanged duplicate filtered rejected deleted"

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
		} else if at, err := strconv.Atoi(step); err == nil && json.Unmarshal(value, &list) == nil && at < len(list) {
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
	if got := o.rows(keys); !slices.Equal(got, want) {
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
