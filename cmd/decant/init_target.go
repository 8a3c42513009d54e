package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/decant-etl/decant/examples"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// draftTarget is the folder that `init --from` writes feeds into.
type draftTarget struct {
	dir  string
	zone *time.Location
	// project is nil where the first feed starts one.
	project *project.Project
	written []string
}

func (a *cli) draftTarget() (t *draftTarget, err error) {
	t = &draftTarget{dir: a.dir}
	if _, err = os.Stat(filepath.Join(a.dir, project.File)); errors.Is(err, os.ErrNotExist) {
		t.zone, err = machineZone("/etc")
	} else if t.project, err = project.Load(a.dir); err == nil {
		t.zone = t.project.Zone
	}
	return t, err
}

func (t *draftTarget) has(feed string) bool {
	if t.project == nil {
		return false
	}
	_, err := t.project.Feed(feed)
	return err == nil
}

func (t *draftTarget) write(feed string, text []byte) (file string, err error) {
	if t.project == nil && t.written == nil {
		if t.written, err = examples.CreateEmpty(t.dir, t.zone); err != nil {
			return "", err
		}
	}
	file = filepath.Join("feeds", feed+".yaml")
	t.written = append(t.written, file)
	return file, writeNew(filepath.Join(t.dir, file), text)
}

func (a *cli) sayWritten(t *draftTarget) {
	a.say("project.files_written", "files", strings.Join(t.written, ", "))
	if t.project == nil {
		a.sayZone(t.zone.String(), message.Text("project.zone_of_machine"))
	}
}
