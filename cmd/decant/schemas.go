package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/schemas"
)

func init() { register((*cli).schemasCommand) }

// schemasCommand does not read the project, whose files may be the ones that need help.
func (a *cli) schemasCommand() *cobra.Command {
	return &cobra.Command{
		Use: "schemas", Short: "Write JSON Schemas of the project's files, with which an editor completes and checks them", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			table, patterns := &export.Table{Columns: export.Columns("path", "files")}, map[string]string{}
			for _, kind := range schemas.Kinds {
				path := "schemas/" + kind.Name + ".json"
				if err := writeUnder(a.dir, path, kind.JSON(a.language())); err != nil {
					return err
				}
				table.Add(export.Text(path), export.Text(kind.Files))
				patterns["./"+path] = kind.Files
			}
			return errors.Join(a.tellEditor(patterns), a.show(table))
		},
	}
}

// tellEditor writes the settings of VS Code. Those that exist are somebody's own, and are left alone.
func (a *cli) tellEditor(patterns map[string]string) error {
	const path = ".vscode/settings.json"
	settings, _ := json.MarshalIndent(map[string]map[string]string{"yaml.schemas": patterns}, "", "  ") // it is plain data
	old, err := os.ReadFile(filepath.Join(a.dir, path))
	if errors.Is(err, fs.ErrNotExist) {
		return writeUnder(a.dir, path, settings)
	} else if err == nil && string(old) != string(settings) {
		a.notice(message.Text("project.editor_settings_kept", "file", path))
	}
	return err
}

func writeUnder(dir, path string, text []byte) error {
	path = filepath.Join(dir, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return durable.WriteText(path, string(text))
}
