package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/plan"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// File is one of the project's own files. Lists leave its text out.
type File struct {
	Path     string        `json:"path"`
	Text     string        `json:"text,omitempty"`
	Version  string        `json:"version" doc:"Changes with the text."`
	Warnings []string      `json:"warnings,omitempty"`
	Plan     []plan.Change `json:"plan,omitempty" doc:"What a new text would change in the stores."`
}

// List lists the project's files.
func (a Files) List(_ context.Context, page *Page) (*List[File], error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	var files []File
	for _, path := range a.r.Project.Files() {
		text, err := a.readFile(path)
		if err != nil {
			return nil, err
		}
		files = append(files, File{Path: path, Version: versionOf(text)})
	}
	return pageOf(files, page)
}

// Removed lists the paths of the files that are gone, and of which a version is kept.
func (a Files) Removed(ctx context.Context) ([]string, error) {
	if err := a.r.needUnlimited(access.Admin); err != nil {
		return nil, err
	}
	paths, err := a.r.control.VersionedFiles(ctx)
	present := a.r.Project.Files()
	return slices.DeleteFunc(paths, func(path string) bool { return slices.Contains(present, path) }), err
}

// readFile gives nil for a file that does not exist.
func (a Files) readFile(path string) (*string, error) {
	text, err := os.ReadFile(a.r.Project.Path(path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return new(string(text)), err
}

func versionOf(text *string) string {
	if text == nil {
		return ""
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(*text)))
}

func (a Files) mayEdit(path string) error {
	return cmp.Or(a.r.needUnlimited(access.Admin), project.InParameter("path", project.CheckFilePath(path)))
}

// Get gives a file as it is on disk.
func (a Files) Get(path string) (*File, error) {
	if err := a.mayEdit(path); err != nil {
		return nil, err
	}
	text, err := a.readFile(path)
	if err != nil || text == nil {
		return nil, cmp.Or(err, notFound("request.file_not_found", "path", path))
	}
	return &File{Path: path, Text: *text, Version: versionOf(text)}, nil
}

// FileChange is a file's new text.
type FileChange struct {
	Text    *string `json:"text" doc:"Null removes the file."`
	Version string  `json:"version,omitempty" doc:"Of the text that was edited, so that nobody's change is overwritten. Empty for a new file."`
	DryRun  bool    `json:"dry_run,omitempty" doc:"Validates, and saves nothing."`
}

// Edit is a file's new text, or nil for its removal, with the version of the text that was edited.
type Edit struct {
	Path, Version string
	Text          *string
}

// Save validates the whole project with the change, and then writes it. The server takes it up within seconds.
func (a Files) Save(ctx context.Context, path string, c FileChange) (*File, error) {
	return a.SaveAll(ctx, c.DryRun, Edit{path, c.Version, c.Text})
}

// SaveAll is Save for files that are valid only together. It writes them in their order, and answers for the last.
func (a Files) SaveAll(ctx context.Context, dryRun bool, edits ...Edit) (*File, error) {
	a.r.service.editing.Lock()
	defer a.r.service.editing.Unlock()
	old, err := a.textsBefore(edits, !dryRun)
	if err != nil {
		return nil, err
	}
	drafted, err := a.draft(ctx, edits...)
	if err != nil {
		return nil, err
	}
	last := edits[len(edits)-1]
	saved := &File{Path: last.Path, Version: versionOf(last.Text), Warnings: drafted.Project.Warnings}
	if saved.Plan, err = a.planOf(ctx, drafted); err != nil || dryRun {
		return saved, err
	}
	err = a.guardSettings(drafted.Project)
	for _, edit := range edits {
		err = cmp.Or(err, a.guardDefinition(ctx, edit))
	}
	if err != nil {
		// The attempt is audited.
		return nil, a.r.change(ctx, "save file", last.Path, "", func(context.Context) error { return err })
	}
	// An asker who leaves must not part the files.
	ctx = context.WithoutCancel(ctx)
	for i := 0; i < len(edits) && err == nil; i++ {
		if len(edits) == 1 || versionOf(edits[i].Text) != edits[i].Version {
			err = a.write(ctx, edits[i], old[i])
		}
	}
	return saved, err
}

// textsBefore reads the files that some edits would replace. With current, it refuses an edit of an earlier text.
func (a Files) textsBefore(edits []Edit, current bool) (old []*string, err error) {
	old = make([]*string, len(edits))
	for i, edit := range edits {
		if err := a.mayEdit(edit.Path); err != nil {
			return nil, err
		} else if old[i], err = a.readFile(edit.Path); err != nil {
			return nil, err
		} else if current && versionOf(old[i]) != edit.Version {
			return nil, Refused{message.Error("request.file_changed", "path", edit.Path)}
		}
	}
	return old, nil
}

func (a Files) write(ctx context.Context, edit Edit, old *string) error {
	return a.r.change(ctx, "save file", edit.Path, fmt.Sprintf("version %q to %q", edit.Version, versionOf(edit.Text)), func(ctx context.Context) error {
		if err := a.r.control.AddFileVersion(ctx, edit.Path, old, ""); err != nil {
			return err
		} else if err := replaceFile(a.r.Project.Path(edit.Path), edit.Text); err != nil {
			return err
		}
		return a.r.control.AddFileVersion(ctx, edit.Path, edit.Text, a.r.Who.Name)
	})
}

// replaceFile keeps the file's permissions.
func replaceFile(path string, text *string) error {
	if text == nil {
		return os.Remove(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return durable.WriteText(path, *text)
}

// FileQuery is a query about one file.
type FileQuery struct {
	Path string `query:"path" required:"true" doc:"Such as feeds/orders.yaml."`
	Page
}

// Versions lists the texts that a file has had, newest first.
func (a Files) Versions(ctx context.Context, q *FileQuery) (*List[control.FileVersion], error) {
	if err := a.mayEdit(q.Path); err != nil {
		return nil, err
	}
	versions, err := a.r.control.FileVersions(ctx, q.Path)
	if err != nil {
		return nil, err
	}
	for i := range versions {
		versions[i].At = *a.r.local(&versions[i].At)
	}
	return pageOf(versions, &q.Page)
}

// AwaitReload waits, for so long at most, until the server has taken up the files that this request has changed.
func (a Files) AwaitReload(ctx context.Context, patience time.Duration) {
	for end := time.Now().Add(patience); a.r.service.Server.Site().Project == a.r.Project && time.Now().Before(end) && ctx.Err() == nil; {
		time.Sleep(50 * time.Millisecond)
	}
}
