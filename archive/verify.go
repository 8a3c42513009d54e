package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/objectstore"
)

// Verdict is what Verify found of one file.
type Verdict struct {
	File
	// Result is ok, missing, altered or unreadable.
	Result string
}

// Verify reads every file that a month counts on, of these feeds or else of all. Its error says what is wrong with each.
func (a *Archiver) Verify(ctx context.Context, feeds ...string) (verdicts []Verdict, err error) {
	err = a.alone(ctx, func(p pass) error {
		files, failures := a.List(ctx)
		for _, file := range files {
			if file.Status == statusUnused || len(feeds) > 0 && !slices.Contains(feeds, file.Feed) {
				continue
			}
			v, err := Verdict{File: file, Result: "unreadable"}, p.check(ctx, file.Manifest)
			switch {
			case err == nil:
				v.Result = "ok"
			case errors.Is(err, fs.ErrNotExist):
				v.Result = "missing"
			case errors.Is(err, errAltered):
				v.Result = "altered"
			}
			verdicts, failures = append(verdicts, v), errors.Join(failures, err)
		}
		return failures
	})
	return verdicts, err
}

// check proves a file and its manifest as any reader of the storage meets them, and the version that a restore reads.
func (p pass) check(ctx context.Context, m control.Manifest) error {
	stored, err := getJSON[control.Manifest](ctx, p.storage, manifestKey(m.Key), formatVersion)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(stored, m) {
		return fmt.Errorf("read %s%s: %w", p.storage, manifestKey(m.Key), errAltered)
	}
	if err := p.prove(ctx, m); err != nil || m.Version == "" {
		return err
	}
	if err := download(ctx, p.storage, objectstore.Object{Key: m.Key}, m.SHA256, io.Discard); err != nil {
		return message.Error("archive.older_version_whole", "cause", err, "version", m.Version)
	}
	return nil
}
