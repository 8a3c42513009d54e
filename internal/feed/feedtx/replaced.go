package feedtx

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/store/control"
	"github.com/decant-etl/decant/internal/store/stores"
)

// replacedFolder has encrypted copies of the files whose place a held upload has taken.
func (c *Locked) replacedFolder() string {
	return filepath.Join(c.Reader.Project.Dir, stores.Folder, "replaced", c.Feed.Name)
}

func placeKey(name string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(name))) }

// replacedCopy is named by the place and by the content that has taken it, so that it is never put back over another.
func (c *Locked) replacedCopy(name, taker string) (string, error) {
	content := sha256.New()
	err := localfile.Copy(content, taker)
	return filepath.Join(c.replacedFolder(), fmt.Sprintf("%s.%x", placeKey(name), content.Sum(nil))), err
}

// KeepReplaced keeps the file at earlier, which had this name until an upload that is now held.
// If that file was a held upload too, the one before it is kept instead.
func (c *Locked) KeepReplaced(name, earlier string) error {
	kept, err := c.replacedCopy(name, c.Reader.Project.Path(name))
	if err != nil {
		return err
	}
	before, err := c.replacedCopy(name, earlier)
	if err != nil {
		return err
	} else if err := os.Rename(before, kept); !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if err := os.MkdirAll(c.replacedFolder(), 0o700); err != nil {
		return err
	} else if err := sealed.Write(kept, c.Reader.Secrets.Hash[:], func(to io.Writer) error { return localfile.Copy(to, earlier) }); err != nil {
		return err
	}
	return copyModeAndTime(kept, earlier)
}

// PutBackReplaced restores the files that a batch's uploads replaced, where those still lie unchanged.
func (c *Locked) PutBackReplaced(batch *control.Batch) error {
	copies, err := c.replacedCopies()
	if err != nil {
		return err
	}
	for _, file := range batch.Files {
		if copies[placeKey(file.Name)] == nil {
			continue
		}
		if err := c.putBack(file.Name); err == nil {
			c.Notify("upload.put_back", "file", file.Name)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return message.Error("upload.not_put_back", "file", file.Name, "folder", c.replacedFolder(), "cause", err)
		}
	}
	return nil
}

func (c *Locked) putBack(name string) error {
	place := c.Reader.Project.Path(name)
	kept, err := c.replacedCopy(name, place)
	if err != nil {
		return err
	}
	from, err := sealed.Open(kept, c.Reader.Secrets.Hash[:])
	if err != nil {
		return err
	}
	err = durable.Replace(place, func(to io.Writer) error {
		_, err := io.Copy(to, from)
		return err
	})
	if err = errors.Join(err, from.Close()); err != nil {
		return err
	}
	return errors.Join(copyModeAndTime(place, kept), os.Remove(kept))
}

// ForgetReplaced removes the copies that no held batch can put back any more.
func (c *Locked) ForgetReplaced(ctx context.Context) error {
	copies, err := c.replacedCopies()
	if err != nil || len(copies) == 0 {
		return err
	}
	held, err := c.HeldBatches(ctx)
	if err != nil {
		return err
	}
	for _, listed := range held {
		batch, err := c.Control.Batch(ctx, listed.ID)
		if err != nil {
			return err
		}
		for _, file := range batch.Files {
			delete(copies, placeKey(file.Name))
		}
	}
	for _, paths := range copies {
		for _, path := range paths {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}

// replacedCopies has their paths by the key of their place.
func (c *Locked) replacedCopies() (map[string][]string, error) {
	entries, err := os.ReadDir(c.replacedFolder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	copies := map[string][]string{}
	for _, entry := range entries {
		key, _, _ := strings.Cut(entry.Name(), ".")
		copies[key] = append(copies[key], filepath.Join(c.replacedFolder(), entry.Name()))
	}
	return copies, err
}

// copyModeAndTime keeps a file readable to its sender, and in its order among the others.
func copyModeAndTime(to, from string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, info.ModTime(), info.ModTime()))
}
