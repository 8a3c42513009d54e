package webapi

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/peterhellberg/link"

	"github.com/decant-etl/decant/ingest/internal/notation"
	"github.com/decant-etl/decant/ingest/internal/web"
	"github.com/decant-etl/decant/internal/base/message"
)

// lenient leaves the faults of a single record to the reader, which rejects just that one.
var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

type page struct {
	*web.Answer
	list    jsontext.Value
	records []jsontext.Value
}

// readPage fails on an answer that has no list at the path: taking it for an empty page would end the run early.
func readPage(answer *web.Answer, path string) (*page, error) {
	p := &page{Answer: answer}
	p.Body = bytes.TrimPrefix(p.Body, []byte("\uFEFF"))
	if answer.Code == http.StatusNoContent {
		return p, nil
	}
	if !jsontext.Value(p.Body).IsValid(lenient) {
		return nil, message.Error("webapi.not_json", "content_type", p.Header.Get("Content-Type"))
	}
	if p.list = valueAt(p.Body, notation.Steps(path)); p.list.Kind() == '[' || p.list.Kind() == 'n' {
		if err := json.Unmarshal(p.list, &p.records, lenient); err != nil || len(p.records) > 0 {
			return p, err
		}
		return p, p.checkEmpty()
	}
	lists := find(p.Body, "", func(_ string, value jsontext.Value) bool { return value.Kind() == '[' })
	return nil, message.Error("webapi.records_not_found", "path", path, "lists", fmt.Sprintf("%q", lists))
}

// checkEmpty tells a failure that came with the status 200 from the end of the records.
func (p *page) checkEmpty() error {
	for _, name := range []string{"error", "errors", "errcode"} {
		value := valueAt(p.Body, []string{name}).Clone()
		if value.Compact(lenient) == nil && !slices.Contains([]string{"null", "false", "0", `""`, `"0"`, "[]", "{}"}, string(value)) {
			return message.Error("webapi.error_field", "field", name)
		}
	}
	for _, name := range []string{"ok", "success"} {
		if valueAt(p.Body, []string{name}).Kind() == 'f' {
			return message.Error("webapi.false_field", "field", name)
		}
	}
	// APIs write many a number for success, but none of HTTP's for a failure. 404 can mean that no page is left.
	for _, name := range []string{"code", "status"} {
		code, _ := strconv.Atoi(textOf(valueAt(p.Body, []string{name})))
		if code < 0 || code >= http.StatusBadRequest && code < 600 && code != http.StatusNotFound {
			return message.Error("webapi.error_code", "number", code, "field", name)
		}
	}
	return nil
}

func (p *page) nextLink() string {
	if next := link.ParseHeader(p.Header)["next"]; next != nil {
		return next.URI
	}
	return ""
}

var (
	namesNextPage = regexp.MustCompile(`(?i)(^|\.)next_?(page)?_?(url|uri|link|token|cursor)?(\.href)?$`)
	hasMoreKey    = regexp.MustCompile(`(?i)(^|\.)has_?(more|next)(_?pages?)?$`)
)

// checkLast fails rather than stop at a page that seems to name another somewhere else than the feed says.
func (p *page) checkLast(declared string) error {
	if declared != "" && valueAt(p.Body, notation.Steps(declared)) != nil {
		return nil
	}
	if found := find(p.Body, "", func(path string, value jsontext.Value) bool {
		return namesNextPage.MatchString(path) && textOf(value) != ""
	}); found != nil {
		return message.Error("webapi.next_page_hint", "field", found[0])
	}
	return nil
}

// checkComplete fails at a page that says that there is more.
func (p *page) checkComplete() error {
	if found := find(p.Body, "", func(path string, value jsontext.Value) bool {
		return hasMoreKey.MatchString(path) && value.Kind() == 't'
	}); found != nil {
		return message.Error("webapi.next_page_missing", "field", found[0])
	}
	return nil
}

// find lists the dotted paths of the values that match, down to a few levels and outside lists.
func find(value jsontext.Value, prefix string, matches func(path string, value jsontext.Value) bool) (paths []string) {
	const deepest = 3
	inside := members(value)
	for _, name := range slices.Sorted(maps.Keys(inside)) {
		if path := prefix + name; matches(path, inside[name]) {
			paths = append(paths, path)
		} else if strings.Count(path, ".") < deepest {
			paths = append(paths, find(inside[name], path+".", matches)...)
		}
	}
	return paths
}

// members is nil for anything but an object.
func members(value jsontext.Value) (inside map[string]jsontext.Value) {
	_ = json.Unmarshal(value, &inside, lenient)
	return inside
}

// valueAt is nil where the path leads nowhere. A name matches whatever its case, and may itself have dots.
func valueAt(value jsontext.Value, path []string) jsontext.Value {
	if len(path) == 0 {
		return value
	}
	inside := members(value)
	if whole := inside[strings.Join(path, ".")]; whole != nil {
		return whole
	}
	for _, name := range slices.Sorted(maps.Keys(inside)) {
		if name == path[0] || inside[path[0]] == nil && strings.EqualFold(name, path[0]) {
			return valueAt(inside[name], path[1:])
		}
	}
	return nil
}

// textOf is a string's text or a number's digits, and empty for anything else.
func textOf(value jsontext.Value) string {
	if value.Kind() == '0' {
		return string(value)
	}
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}
