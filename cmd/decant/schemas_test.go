package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gotest.tools/v3/assert"
)

func TestSchemasAreWrittenForABrokenProjectAndSpareTheEditorsSettings(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/broken.yaml": "colums: []"})
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(u.Dir, path))
		must(t, err)
		return string(text)
	}
	u.does("schemas").says(`"path":"schemas/feed.json"`)
	assert.Assert(t, strings.Contains(read("schemas/feed.json"), "The columns that are read."))
	assert.Assert(t, strings.Contains(read(".vscode/settings.json"), `"./schemas/feed.json": "feeds/*.yaml"`))

	u.Write(files{".vscode/settings.json": "// mine"})
	u.chinese = true
	u.types("schemas").says("yaml.schemas")
	assert.Assert(t, strings.Contains(read("schemas/feed.json"), "要读取的列"))
	assert.Equal(t, read(".vscode/settings.json"), "// mine")
}
