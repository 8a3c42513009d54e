package markup

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/base/message"
)

// drain returns the error that ends a document, or nil at its proper end.
func drain(document string) error {
	stream := New(strings.NewReader(document))
	for {
		if _, err := stream.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func nested(depth int) string { return strings.Repeat("<a>", depth) + strings.Repeat("</a>", depth) }

func TestDocumentsWithinTheLimitsAreRead(t *testing.T) {
	for name, document := range map[string]string{
		"decoded already":      `<?xml version="1.0" encoding="GBK"?><a>中</a>`,
		"an undeclared prefix": "<x:a></x:a>",
		"the deepest":          nested(MaxDepth),
		"many long texts":      "<a>" + strings.Repeat("<b>"+strings.Repeat("x", maxTokenBytes/2)+"</b>", 3) + "</a>",
	} {
		if err := drain(document); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestBadDocumentsAreRefusedWithoutTheirData(t *testing.T) {
	for document, want := range map[string]message.Code{
		"<a><b>secret</b>":     "xml.damaged",
		"<a><b>secret</b":      "xml.damaged",
		"<a><b>secret</a></b>": "xml.damaged",
		"<x:a>secret</y:a>":    "xml.damaged",
		"</a>":                 "xml.damaged",
		"<a>Smith &secret</a>": "xml.damaged",
		`<!DOCTYPE a [<!ENTITY secret "x">]><a>&secret;</a>`: "xml.damaged",
		nested(MaxDepth + 1): "xml.too_deep",
		"<a>" + strings.Repeat("x", 2*maxTokenBytes) + "</a>": "xml.token_too_long",
	} {
		if err := drain(document); message.CodeOf(err) != want || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.50s: got %v, want %s", document, err, want)
		}
	}
}
