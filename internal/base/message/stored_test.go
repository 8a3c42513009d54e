package message

import (
	"errors"
	"fmt"
	"testing"

	"golang.org/x/text/language"
)

func TestAStoredMessageIsWordedAnew(t *testing.T) {
	useSampleCatalogue(t)
	encoded := New("file.unreadable", "file", "a.zip", "cause", New("file.empty", "file", "a.csv")).Encode()
	if want := `{"code":"file.unreadable","args":{"file":"a.zip"},"causes":{"cause":{"code":"file.empty","args":{"file":"a.csv"}}}}`; encoded != want {
		t.Errorf("stored as %s", encoded)
	}
	if got := Decode(encoded, "old words").In(language.SimplifiedChinese); got != "无法读取 \"a.zip\"：a.csv 是空的" {
		t.Errorf("in Chinese: %s", got)
	}
	if got := Decode(New("file.rows", "count", 1).Encode(), "").Error(); got != "one row" {
		t.Errorf("a stored count gives %q", got)
	}
}

func TestTheTextStandsInForWhatCannotBeWorded(t *testing.T) {
	useSampleCatalogue(t)
	for _, encoded := range []string{
		"", "old words", "null", `{"code":"later.release"}`, `{"code":"file.later"}`,
		`{"code":"file.unreadable","causes":{"cause":{"code":"file.later"}}}`, `{"code":"file.unreadable","causes":{"cause":null}}`,
	} {
		if m := Decode(encoded, "old words"); m.Code != Unknown || m.Error() != "old words" {
			t.Errorf("%q gives %s: %s", encoded, m.Code, m)
		}
	}
}

// withheld is an error that keeps its cause from being shown.
type withheld struct{ error }

func (withheld) Error() string   { return "withheld" }
func (e withheld) Unwrap() error { return e.error }

func TestNothingIsStoredThatTheTextHides(t *testing.T) {
	useSampleCatalogue(t)
	err := fmt.Errorf("line 2: %w", withheld{New("file.empty", "file", "secret")})
	if got := Of(err).Encode(); got != `{"code":"unknown","args":{"text":"line 2: withheld"}}` {
		t.Errorf("stored as %s", got)
	}
}

func TestEqual(t *testing.T) {
	wrap := func(cause error) *Message { return New("file.unreadable", "file", "a.zip", "cause", cause) }
	a := wrap(New("file.rows", "count", 2))
	if !a.Equal(wrap(New("file.rows", "count", 2))) {
		t.Error("equal messages differ")
	}
	for _, other := range []*Message{nil, wrap(New("file.rows", "count", 3)), wrap(New("file.short", "count", 2)), wrap(errors.New("2 rows"))} {
		if a.Equal(other) || other.Equal(a) {
			t.Errorf("%v equals %v", a, other)
		}
	}
}
