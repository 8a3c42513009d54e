package intake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/ingest/dropfolder"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// OnServer tells whether a person has named a file as CONNECTION:PATH.
func OnServer(feed *project.Feed, name string) bool {
	return feed.Source.Remote() && strings.HasPrefix(name, feed.Source.Connection+":")
}

// fetch gives a file on a server a path on this machine, or spoils it if the server withholds it.
func (x *inbox) fetch(ctx context.Context, file *candidate) (err error) {
	if !file.origin.Remote() || file.input.Path != "" {
		return nil
	}
	file.input.Path, err = file.origin.Download(ctx, file.found.File, x.locked.DownloadFolder())
	if _, withheld := errors.AsType[dropfolder.UnreadableError](err); withheld {
		file.spoil(err)
		return nil
	}
	return err
}

// fetchAll makes files ready for reading that were known by their stamps alone.
func (x *inbox) fetchAll(ctx context.Context, files []*candidate) error {
	for _, file := range files {
		if file.hashed || file.input.Records != nil || !file.origin.Remote() && !x.feed.Source.Grows {
			continue
		}
		remembered := file.entry.SHA256
		err := x.fetch(ctx, file)
		if err == nil && file.input.Path != "" {
			err = x.hash(ctx, file)
		}
		if file.hashed && file.entry.SHA256 != remembered {
			err = errors.Join(message.Error("load.content_changed"),
				x.control.SaveSeenFiles(ctx, x.feed.Name, nil, []string{file.entry.Name}), x.dropCopy(file))
		}
		if err != nil {
			return fmt.Errorf("feed %q: %s: %w", x.feed.Name, file.entry.Name, err)
		}
	}
	return nil
}

func (x *inbox) dropCopy(file *candidate) error {
	return os.RemoveAll(filepath.Join(x.locked.DownloadFolder(), dropfolder.CopyName(file.found.File)))
}

// registered has the register's word on the content of each ready file. Published goes before any other.
func (x *inbox) registered(ctx context.Context) (map[string]control.Status, error) {
	var contents []string
	for _, file := range x.ready {
		contents = append(contents, file.entry.SHA256)
	}
	known, err := x.control.KnownFiles(ctx, x.feed.Name, nil, contents)
	statuses := map[string]control.Status{}
	for _, file := range known {
		if statuses[file.SHA256] != control.Published {
			statuses[file.SHA256] = file.Status
		}
	}
	return statuses, err
}

// dropCopies keeps only the downloads that a later run will need: those that are unfinished or not yet in the register,
// and the files of a whole source, unless they have values to be masked.
func (x *inbox) dropCopies(ctx context.Context) error {
	copies, err := os.ReadDir(x.locked.DownloadFolder())
	if errors.Is(err, fs.ErrNotExist) || err == nil && (len(copies) == 0 || x.listed == nil) || ctx.Err() != nil {
		return nil
	}
	statuses, failure := x.registered(ctx)
	if err := errors.Join(err, failure); err != nil {
		return err
	}
	needed := map[string]bool{}
	for _, found := range x.listed {
		needed[dropfolder.CopyName(found.File)] = found.Steady(x.at)
	}
	for _, file := range x.ready {
		if statuses[file.entry.SHA256] != "" && (!x.feed.Load.Whole() || x.feed.Masked() || x.feed.ByDate()) {
			delete(needed, dropfolder.CopyName(file.found.File))
		}
	}
	for _, entry := range copies {
		if !needed[entry.Name()] {
			err = errors.Join(err, os.Remove(filepath.Join(x.locked.DownloadFolder(), entry.Name())))
		}
	}
	return err
}
