package archive

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// A backup is a tar stream of the project's files, then contentsEntry, and then the rows of each table,
// in entries that have whole rows and are named after the table's place in the contents.
const (
	projectEntry   = "project/"
	contentsEntry  = "contents.json"
	controlEntry   = "control/"
	warehouseEntry = "warehouse/"
	entryBytes     = 8 << 20
)

type contents struct {
	Timezone string           `json:"timezone"`
	Control  control.Contents `json:"control"`
	Tables   []table          `json:"tables"`
}

func (p pass) writeEntries(ctx context.Context, stream *sealed.Entries, dump *control.Transfer, tables []table) error {
	folder := os.DirFS(p.project.Dir)
	pattern := "{{" + strings.Join(project.Folders, ",") + "}/*.[yY]{[aA],}[mM][lL]," + project.ModelFolder + "/*.[sS][qQ][lL]}"
	names, err := doublestar.Glob(folder, pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return err
	}
	for _, report := range p.project.Reports {
		if name := path.Clean(report.Template); report.Template != "" && !slices.Contains(names, name) {
			if _, missing := fs.Stat(folder, name); missing == nil {
				names = append(names, name)
			}
		}
	}
	// The file that makes a folder a project comes last, so that an interrupted unpacking is done again.
	for _, name := range append(names, project.File) {
		text, err := fs.ReadFile(folder, name)
		if err == nil {
			err = stream.Whole(projectEntry+name, text)
		}
		if err != nil {
			return err
		}
	}
	text, err := json.Marshal(contents{p.project.Zone.String(), dump.Contents, tables})
	if err == nil {
		err = stream.Whole(contentsEntry, text)
	}
	for i := 0; i < len(dump.Tables) && err == nil; i++ {
		err = stream.Cut(fmt.Sprint(controlEntry, i), func(to io.Writer) error { return dump.CopyOut(ctx, dump.Tables[i], to) })
	}
	w := p.stores.Warehouse
	for i := 0; i < len(tables) && err == nil; i++ {
		err = stream.Cut(fmt.Sprint(warehouseEntry, i), func(to io.Writer) error { return w.CopyOut(ctx, frozen(w, i), tables[i].Columns, tables[i].Rows, to) })
	}
	return err
}
