package dropfolder

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/localfile"
	"github.com/decant-etl/decant/internal/project"
)

// Placed is a file that Put has left. It must be settled.
type Placed struct {
	// Earlier is where the file that it has replaced lies until then, if there was one.
	Earlier string
	// Settle either keeps the file, or puts back what was there.
	Settle func(keep bool) error
}

// Put leaves a copy of a file at a path of this machine, whole or not at all. It refuses to replace other content unless it is told to.
func (d *Drop) Put(name, from string, replace bool) (Placed, error) {
	if err := os.MkdirAll(path.Dir(name), 0o755); err != nil {
		return Placed{}, err
	}
	// Hidden names are no feed's data.
	hidden := path.Join(path.Dir(name), ".upload-"+rand.Text())
	fresh, earlier := hidden+".new", hidden+".old"
	if err := durable.Replace(fresh, func(to io.Writer) error { return localfile.Copy(to, from) }); err != nil {
		return Placed{}, err
	}
	defer func() { _ = os.Remove(fresh) }()
	// Unlike a rename, a link fails where a file has come meanwhile.
	if err := os.Link(fresh, name); !errors.Is(err, fs.ErrExist) {
		return Placed{Settle: settling(func() error { return nil }, func() error { return os.Remove(name) })}, errors.Join(err, durable.SyncFolder(path.Dir(name)))
	}
	ours, theirs := sha256.New(), sha256.New()
	if err := errors.Join(localfile.Copy(ours, fresh), localfile.Copy(theirs, name)); err != nil || bytes.Equal(ours.Sum(nil), theirs.Sum(nil)) {
		return Placed{Settle: func(bool) error { return nil }}, err
	} else if !replace {
		return Placed{}, project.InParameter("replace", project.Usage("upload.file_exists", "file", d.Name(name)))
	} else if err := os.Link(name, earlier); err != nil {
		return Placed{}, err
	}
	return Placed{earlier, settling(func() error { return os.Remove(earlier) }, func() error { return os.Rename(earlier, name) })},
		errors.Join(os.Rename(fresh, name), durable.SyncFolder(path.Dir(name)))
}

func settling(kept, takenBack func() error) func(keep bool) error {
	return func(keep bool) error {
		if keep {
			return kept()
		}
		return takenBack()
	}
}
