package standard

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Registry has the versions that head office has published, and what each branch runs. At a branch it has only that branch.
type Registry struct {
	Project *project.Project
	Control *control.Store
}

// Publishing has the choices of a publication.
type Publishing struct {
	Note   string `json:"note,omitempty" maxLength:"1000" doc:"Says what is new."`
	DryRun bool   `json:"dry_run,omitempty" doc:"Checks the files, and publishes nothing."`
}

// Publication is the version that has the folder's files.
type Publication struct {
	control.StandardVersion
	New bool `json:"new" doc:"False if the newest version had these files already."`
}

const longestNote = 1000

// Publish freezes the folder as the next version, unless the newest has the same files.
func (r Registry) Publish(ctx context.Context, actor string, how Publishing) (published Publication, err error) {
	if len(r.Project.Branches.Names) == 0 {
		return published, project.Usage("branch.not_head_office", "file", project.File)
	} else if utf8.RuneCountInString(how.Note) > longestNote {
		return published, project.Usage("standard.note_too_long", "limit", longestNote)
	}
	files, err := collect(r.Project)
	if err != nil {
		return published, err
	}
	err = r.Control.Exclusively(ctx, []string{"@standard"}, func() error {
		last, err := r.Version(ctx, 0)
		if err != nil {
			return err
		}
		changed := files.changedFrom(last.Files)
		for i, file := range changed {
			changed[i] = at(file, 0).File
		}
		// A head office that was restored from a backup must not use a number again that a branch has.
		standings, err := r.Standings(ctx)
		if err != nil {
			return err
		}
		highest := last.Number
		for _, s := range standings {
			if s.Branch != r.Project.Branch {
				highest = max(highest, s.Version)
			}
		}
		if len(changed) == 0 && highest == last.Number {
			versions, err := r.Control.StandardVersions(ctx)
			if err == nil {
				published.StandardVersion = versions[0]
			}
			return err
		}
		published = Publication{control.StandardVersion{Number: highest + 1, Digest: files.Digest(), Note: how.Note, Actor: actor, Changed: changed}, true}
		if how.DryRun {
			return nil
		}
		return r.Control.AddStandardVersion(ctx, &published.StandardVersion, files)
	})
	return published, err
}

// Version gives one by its number, or for 0 the newest, which may be none.
func (r Registry) Version(ctx context.Context, number int) (v Version, err error) {
	if v.Number, v.Files, err = r.Control.StandardFiles(ctx, number); err == nil && v.Number == 0 && number != 0 {
		err = project.Usage("standard.version_unknown", "version", number)
	}
	return v, err
}

// VersionFile is one of a version.
type VersionFile struct {
	Version int    `json:"version"`
	Path    string `json:"path" doc:"Where a branch has it."`
	Bytes   int    `json:"bytes"`
	Text    string `json:"text" doc:"Empty for a report's template."`
}

// List gives the version's files in order.
func (v Version) List() (files []VersionFile) {
	for _, file := range paths(v.Files) {
		if files = append(files, VersionFile{v.Number, file, len(v.Files[file]), ""}); !isTemplate(file) {
			files[len(files)-1].Text = string(v.Files[file])
		}
	}
	return files
}

// Save lays the version out as head office wrote it, in a folder that is new or empty.
func (v Version) Save(folder string) error {
	if v.Number == 0 {
		return project.Usage("standard.none_published")
	} else if entries, _ := os.ReadDir(folder); len(entries) > 0 { // any other trouble shows in writing
		return project.Usage("standard.folder_not_empty", "folder", folder)
	}
	for file, content := range v.Files {
		place := filepath.Join(folder, inFolder(file))
		if err := errors.Join(os.MkdirAll(filepath.Dir(place), 0o755), os.WriteFile(place, content, 0o644)); err != nil {
			return err
		}
	}
	return nil
}
