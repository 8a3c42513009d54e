package dropfolder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/decant-etl/decant/internal/project"
)

// TakeAway moves or deletes a file, as the source says. It leaves one that has changed since it was listed,
// and then returns ErrChanged. A move never overwrites.
func (d *Drop) TakeAway(ctx context.Context, file File) error {
	err := d.with(ctx, func(f folder) error {
		to := ""
		if d.source.After == project.AfterMove {
			var err error
			if to, err = freeName(ctx, f, path.Join(d.resolve(d.source.MoveTo), d.under(file.Path))); err != nil {
				return err
			}
		}
		switch now, err := f.stat(ctx, file.Path); {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case now.Stamp != file.Stamp:
			return ErrChanged
		case to != "":
			return f.move(ctx, file, to)
		}
		return f.remove(ctx, file)
	})
	if err != nil {
		return fmt.Errorf("%s %s: %w", d.source.After, d.Name(file.Path), err)
	}
	return nil
}

// under is a path from the folder at which its pattern starts.
func (d *Drop) under(name string) string {
	for _, pattern := range d.source.Globs() {
		base, _ := doublestar.SplitPattern(path.Clean(pattern))
		if rest, found := strings.CutPrefix(name, d.resolve(base)+"/"); found {
			return rest
		}
	}
	return name
}

// freeName gives a.csv, or else a.2.csv, a.3.csv and so on. It doubles and halves, since a name may come every day for years.
func freeName(ctx context.Context, f folder, name string) (string, error) {
	numbered := func(n int) string {
		if n == 1 {
			return name
		}
		return fmt.Sprintf("%s.%d%s", strings.TrimSuffix(name, path.Ext(name)), n, path.Ext(name))
	}
	taken, free := 0, 0
	for free != taken+1 {
		try := (taken + free) / 2
		if free == 0 {
			try = max(1, 2*taken)
		}
		if _, err := f.stat(ctx, numbered(try)); err == nil {
			taken = try
		} else if errors.Is(err, fs.ErrNotExist) {
			free = try
		} else {
			return "", err
		}
	}
	return numbered(free), nil
}
