package layers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

// keptFolder has the encrypted copies of a feed's files, each named by its content.
func (c *custody) keptFolder() string {
	return filepath.Join(c.project.Dir, stores.Folder, "input", c.feed.Name)
}

// thawed holds clear copies while a batch reads them.
func (c *custody) thawed() string {
	return filepath.Join(c.workFolder(), "input", c.feed.Name, "thawed")
}

func (c *custody) keptPath(file *control.File) string {
	return filepath.Join(c.keptFolder(), file.SHA256+".zst.age")
}

func (c *custody) hasKept(file *control.File) bool {
	_, err := os.Stat(c.keptPath(file))
	return err == nil
}

func (a *attempt) keepsInput() bool {
	return a.feed.KeepInput && a.batch.Kind == control.KindLoad && a.inputs != nil
}

// keepInput copies the batch's files before it is published or held.
func (a *attempt) keepInput(ctx context.Context) error {
	if err := os.MkdirAll(a.keptFolder(), 0o700); err != nil {
		return err
	}
	for i, file := range a.batch.Files {
		if a.inputs[i].Path == "" || a.hasKept(file) {
			continue
		}
		err := sealed.Write(a.keptPath(file), a.secret[:], func(to io.Writer) error {
			from, err := os.Open(a.inputs[i].Path)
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

// thaw writes a kept file out again, since some formats cannot be read from a stream.
func (c *custody) thaw(ctx context.Context, file *control.File) (string, error) {
	if err := os.MkdirAll(c.thawed(), 0o700); err != nil {
		return "", err
	}
	to, err := os.CreateTemp(c.thawed(), "*-"+filepath.Base(file.Name))
	if err != nil {
		return "", err
	}
	from, err := sealed.Open(c.keptPath(file), c.secret[:])
	if err == nil {
		err = copyExactly(ctx, to, from, file)
	}
	if err = errors.Join(err, to.Close()); err != nil {
		return "", fmt.Errorf("read the kept copy of %s, %s: %w", file.Name, c.keptPath(file), err)
	}
	return to.Name(), nil
}
