package standard

import (
	"bytes"
	"encoding/json"
	"maps"
	"time"

	"github.com/decant-etl/decant/internal/base/fileset"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

const (
	installedFile = project.PulledFile
	// keptFolder has a folder for each pull that has overwritten a local edit.
	keptFolder = "standards/replaced"
	// PulledMark starts the file of a dictionary whose entries are head office's.
	PulledMark = "# Pulled from head office."
)

// installed is what a branch has from head office, as head office wrote it. It changes in one step with those files.
type installed struct {
	Version Version `json:"version"`
	// Unnumbered are the dictionaries and components that travel beside the version.
	Unnumbered Files    `json:"unnumbered,omitempty"`
	Refused    *Refusal `json:"refused,omitempty"`

	stored []byte
}

// Refusal says why a branch has not taken a version.
type Refusal struct {
	Version int       `json:"version"`
	Reason  string    `json:"reason"`
	Since   time.Time `json:"since"`
}

func (r *Refusal) Error() string { return r.Unwrap().Error() }

// Unwrap gives its message, whose code the API shows.
func (r *Refusal) Unwrap() error {
	return message.Error("standard.refused", "version", r.Version, "reason", r.Reason)
}

func readInstalled(dir string) (i installed, err error) {
	if i.stored, err = fileset.Content(dir, installedFile); err == nil && i.stored != nil && json.Unmarshal(i.stored, &i) != nil {
		err = message.Error("standard.record_damaged", "file", installedFile)
	}
	return i, err
}

// files has the version's in place of any others of the same paths.
func (i installed) files() Files {
	all := Files{}
	maps.Copy(all, i.Unnumbered)
	maps.Copy(all, i.Version.Files)
	return all
}

// saving is the change that stores it, if there is one.
func (i installed) saving() ([]fileset.Change, error) {
	text, err := json.Marshal(i)
	if err != nil || bytes.Equal(text, i.stored) {
		return nil, err
	}
	return []fileset.Change{{Path: installedFile, Old: i.stored, New: text}}, nil
}
