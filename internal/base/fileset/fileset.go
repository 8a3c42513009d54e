// Package fileset changes several files of a folder as one: readers see all of the changes or none, also after a kill.
package fileset

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/message"
)

// journal lists the changes from the moment that they are decided until all are made.
const journal = ".decant-changes.json"

// Change gives a file new content. Nil stands for no file.
type Change struct {
	Path     string
	Old, New []byte
}

// Content is nil for a file that does not exist.
func Content(dir, path string) ([]byte, error) {
	content, err := os.ReadFile(filepath.Join(dir, path))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// Equal tells an empty file from none.
func Equal(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func lockOf(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// Hold keeps Commit waiting until release is called. It first completes a Commit that was killed.
func Hold(dir string) (release func(), err error) {
	lock := lockOf(dir)
	release = func() { _ = lock.Close() }
	_ = lock.RLock() // on a file system without locks, no Commit can run either
	if _, err := os.Stat(filepath.Join(dir, journal)); err != nil {
		return release, nil
	}
	release()
	if err := Commit(dir, nil); err != nil {
		return nil, err
	}
	return Hold(dir)
}

// Commit makes all the changes, or fails and makes none. It fails if a file no longer has its old content.
func Commit(dir string, changes []Change) error {
	lock := lockOf(dir)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := complete(dir); err != nil || len(changes) == 0 {
		return err
	}
	for _, c := range changes {
		if now, err := Content(dir, c.Path); err != nil {
			return err
		} else if !Equal(now, c.Old) {
			return message.Error("standard.changed_meanwhile", "file", c.Path)
		}
	}
	if err := durable.Replace(filepath.Join(dir, journal), func(to io.Writer) error { return json.NewEncoder(to).Encode(changes) }); err != nil {
		return err
	}
	return complete(dir)
}

// complete makes the journal's changes. If one cannot be made, it takes the others back.
func complete(dir string) error {
	text, err := Content(dir, journal)
	if text == nil || err != nil {
		return err
	}
	var changes []Change
	if err := json.Unmarshal(text, &changes); err != nil {
		return err
	}
	var failure error
	for i := 0; i < len(changes) && failure == nil; i++ {
		failure = swap(dir, changes[i].Path, changes[i].Old, changes[i].New)
	}
	if failure != nil {
		for _, c := range slices.Backward(changes) {
			if err := swap(dir, c.Path, c.New, c.Old); err != nil {
				return errors.Join(failure, err)
			}
		}
	}
	return errors.Join(failure, os.Remove(filepath.Join(dir, journal)), durable.SyncFolder(dir))
}

// swap leaves a file alone that has other content than from: it is done already, or somebody has edited it since a kill.
func swap(dir, path string, from, to []byte) error {
	now, err := Content(dir, path)
	if err != nil || !Equal(now, from) {
		return err
	}
	path = filepath.Join(dir, path)
	if to == nil {
		return errors.Join(os.Remove(path), durable.SyncFolder(filepath.Dir(path)))
	} else if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return durable.WriteText(path, string(to))
}
