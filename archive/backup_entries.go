package archive

import (
	"archive/tar"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/control"
	"github.com/decant-etl/decant/internal/project"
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

func (p pass) writeEntries(ctx context.Context, stream *entryWriter, dump *control.Transfer, tables []table) error {
	folder := os.DirFS(p.project.Dir)
	pattern := "{" + strings.Join(project.Folders, ",") + "}/*.[yY]{[aA],}[mM][lL]"
	names, err := doublestar.Glob(folder, pattern, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return err
	}
	// The file that makes a folder a project comes last, so that an interrupted unpacking is done again.
	for _, name := range append(names, project.File) {
		text, err := fs.ReadFile(folder, name)
		if err == nil {
			err = stream.whole(projectEntry+name, text)
		}
		if err != nil {
			return err
		}
	}
	text, err := json.Marshal(contents{p.project.Zone.String(), dump.Contents, tables})
	if err == nil {
		err = stream.whole(contentsEntry, text)
	}
	for i := 0; i < len(dump.Tables) && err == nil; i++ {
		err = stream.rows(fmt.Sprint(controlEntry, i), func() error { return dump.CopyOut(ctx, dump.Tables[i], stream) })
	}
	w := p.stores.Warehouse
	for i := 0; i < len(tables) && err == nil; i++ {
		err = stream.rows(fmt.Sprint(warehouseEntry, i), func() error { return w.CopyOut(ctx, frozen(w, i), tables[i].Columns, stream) })
	}
	return err
}

// entryWriter cuts rows into entries, between two writes.
type entryWriter struct {
	tar     *tar.Writer
	name    string
	waiting []byte
}

func (e *entryWriter) whole(name string, content []byte) error {
	err := e.tar.WriteHeader(&tar.Header{Name: name, Size: int64(len(content)), Mode: 0o600})
	if err == nil {
		_, err = e.tar.Write(content)
	}
	return err
}

// rows stores under one name all that write gives to the entryWriter.
func (e *entryWriter) rows(name string, write func() error) error {
	e.name, e.waiting = name, e.waiting[:0]
	if err := write(); err != nil || len(e.waiting) == 0 {
		return err
	}
	return e.whole(name, e.waiting)
}

func (e *entryWriter) Write(row []byte) (n int, err error) {
	if e.waiting = append(e.waiting, row...); len(e.waiting) >= entryBytes {
		e.waiting, err = e.waiting[:0], e.whole(e.name, e.waiting)
	}
	return len(row), err
}
