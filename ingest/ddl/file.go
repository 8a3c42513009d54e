package ddl

import (
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const maxScriptMiB = 16

// ReadFile parses a script, which must create a table. A byte order mark wins over the encoding.
func ReadFile(path, encoding string) (*Script, error) {
	named, err := htmlindex.Get(encoding)
	if err != nil {
		return nil, project.Usage("profile.encoding_unknown", "encoding", encoding)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	raw, err := io.ReadAll(io.LimitReader(file, maxScriptMiB<<20+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, err
	} else if len(raw) > maxScriptMiB<<20 {
		return nil, message.Error("ddl.too_large", "limit", maxScriptMiB)
	}
	text, _, err := transform.String(unicode.BOMOverride(named.NewDecoder()), string(raw))
	if err != nil {
		return nil, err
	} else if at := strings.IndexAny(text, "\uFFFD\x00"); at >= 0 {
		return nil, message.Error("ddl.wrong_encoding", "line", 1+strings.Count(text[:at], "\n"), "encoding", encoding)
	}
	script, err := Parse(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if err == nil && len(script.Tables) == 0 {
		return nil, message.Error("ddl.no_table")
	}
	return script, err
}
