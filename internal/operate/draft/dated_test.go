package draft

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestThePatternGoesByAFilesSiblings(t *testing.T) {
	for paths, want := range map[string]string{
		"in/20240305/a.csv in/20240306/a.csv in/20240306_R1/b.csv": "in/{yyyymmdd}/a.csv",
		"in/20240305/a.csv in/20240306_R1/a.csv":                   "in/{yyyymmdd}{revision}/a.csv",
		"a_20240305_hz.csv a_20240305_hz_R2.csv":                   "a_{yyyymmdd}_hz{revision}.csv",
		"a_20240305_R1.csv":                                        "a_{yyyymmdd}{revision}.csv",
		"a_20240305_R1.csv a_20240305_R2.csv":                      "a_{yyyymmdd}_R1.csv",
		"acct_20240305.csv acct_73110042.csv":                      "",
	} {
		dir := filepath.Join(t.TempDir(), "[shop]")
		for path := range strings.FieldsSeq(paths) {
			assert.NilError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o755))
			assert.NilError(t, os.WriteFile(filepath.Join(dir, path), nil, 0o600))
		}
		assert.Equal(t, PatternFor(dir, strings.Fields(paths)[0]), want, paths)
	}
}
