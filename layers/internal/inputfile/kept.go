package inputfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/ingest"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/feed/feedtx"
	"github.com/decant-etl/decant/internal/store/control"
)

func keptPath(c *feedtx.Locked, file *control.File) string {
	return filepath.Join(c.KeptFolder(), file.SHA256+".zst.age")
}

// IsKept tells whether a feed has a copy of a file.
func IsKept(c *feedtx.Locked, file *control.File) bool {
	_, err := os.Stat(keptPath(c, file))
	return err == nil
}

// Keep copies a batch's files before that is published or held.
func Keep(ctx context.Context, c *feedtx.Locked, files []*control.File, inputs []ingest.Input) error {
	if err := os.MkdirAll(c.KeptFolder(), 0o700); err != nil {
		return err
	}
	for i, file := range files {
		if inputs[i].Path == "" || IsKept(c, file) {
			continue
		}
		err := sealed.Write(keptPath(c, file), c.Reader.Secrets.Hash[:], func(to io.Writer) error {
			from, err := os.Open(inputs[i].Path)
			if err != nil {
				return err
			}
			return copyExactly(ctx, to, from, file)
		})
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	return nil
}

// Unseal writes a kept file out again, since some formats cannot be read from a stream.
func Unseal(ctx context.Context, c *feedtx.Locked, file *control.File) (string, error) {
	if err := os.MkdirAll(c.UnsealedFolder(), 0o700); err != nil {
		return "", err
	}
	to, err := os.CreateTemp(c.UnsealedFolder(), "*-"+filepath.Base(file.Name))
	if err != nil {
		return "", err
	}
	from, err := sealed.Open(keptPath(c, file), c.Reader.Secrets.Hash[:])
	if err == nil {
		err = copyExactly(ctx, to, from, file)
	}
	if err = errors.Join(err, to.Close()); err != nil {
		return "", message.Error("load.kept_copy_unreadable", "file", file.Name, "path", keptPath(c, file), "cause", err)
	}
	return to.Name(), nil
}
