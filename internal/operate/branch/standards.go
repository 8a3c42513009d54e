package branch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/standard"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/method"
	"github.com/decant-etl/decant/internal/store/warehouse"
)

// The standards travel as a bundle with a part for each dictionary's entries, in JSON.
const standardsFile = "standards"

// standards is the manifest of that bundle.
type standards struct {
	// Dictionaries has the text of each one's file.
	Dictionaries map[string]string `json:"dictionaries"`
	// Components is a pack.
	Components string `json:"components,omitempty"`
	// Version is the newest of the standard.
	Version standard.Version `json:"version,omitzero"`
	// Timezone is head office's.
	Timezone string `json:"timezone,omitempty"`
}

// inScratch runs work in a folder that is removed afterwards.
func (o Office) inScratch(work func(dir string) error) error {
	if err := os.MkdirAll(o.folder(), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(o.folder(), "standards-")
	if err != nil {
		return err
	}
	return errors.Join(work(dir), os.RemoveAll(dir))
}

// Standards seals the published entries of the standard dictionaries, the standard components and the newest version, for one token.
func (o Office) Standards(ctx context.Context, key []byte, send func(content *io.SectionReader) error) (err error) {
	offered, manifest := o.Project.Branches, standards{Dictionaries: map[string]string{}, Timezone: o.Project.Timezone}
	if manifest.Version, err = o.Registry().Version(ctx, 0); err != nil {
		return err
	}
	for _, name := range offered.Dictionaries {
		dictionary, err := o.Project.Feed(name)
		if err != nil {
			return err
		}
		if snapshot, err := o.Loader.Feeds.Reader.Published(ctx, dictionary); err != nil {
			return err
		} else if snapshot.Mark == 0 {
			return refusal("branch.dictionary_not_loaded", "dictionary", name)
		}
		manifest.Dictionaries[name] = definitionOf(dictionary)
	}
	if len(offered.Components) > 0 {
		pack, err := o.Project.Pack(offered.Components...)
		manifest.Components = string(pack)
		if err != nil {
			return err
		}
	}
	return o.inScratch(func(dir string) error {
		name := filepath.Join(dir, standardsFile)
		if err := writeBundle(name, standardsFormat, key, manifest, offered.Dictionaries, func(part string, to io.Writer) error { return o.writeEntries(ctx, part, to) }); err != nil {
			return err
		}
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		size, err := file.Seek(0, io.SeekEnd)
		if err == nil {
			err = send(io.NewSectionReader(file, 0, size))
		}
		return errors.Join(err, file.Close())
	})
}

// writeEntries sorts them, so that a branch sees when nothing has changed.
func (o Office) writeEntries(ctx context.Context, name string, to io.Writer) error {
	dictionary, err := o.Project.Feed(name)
	if err != nil {
		return err
	}
	var columns []string
	for _, field := range dictionary.Fields {
		columns = append(columns, field.Name)
	}
	w := export.NewJSON(to)
	err = o.Loader.Query(ctx, fmt.Sprintf("SELECT %s FROM %s ORDER BY ALL", warehouse.Names(columns...), warehouse.Name(name)), w)
	return errors.Join(err, w.Close())
}

// definitionOf declares a dictionary's published entries, as they are, for a branch.
func definitionOf(dictionary *project.Feed) string {
	text := fmt.Sprintf("source: {files: %s}\ncolumns:\n", project.Scalar(method.EntriesOf(dictionary.Name)))
	for _, field := range dictionary.Fields {
		column := project.Column{Field: *field, From: []string{field.Name}, Trim: new(field.Type != coltype.String)}
		column.Mask = project.Mask{}
		text += "  - " + column.Declaration() + "\n"
	}
	text += "key: " + project.Sequence(dictionary.Key) + "\n"
	for _, setting := range [][2]string{{"valid_from", dictionary.ValidFrom}, {"valid_to", dictionary.ValidTo}, {"parent", dictionary.Parent}, {"label_column", dictionary.LabelColumn}} {
		if setting[1] != "" {
			text += setting[0] + ": " + project.Scalar(setting[1]) + "\n"
		}
	}
	return text
}

// PublishVersion freezes the standard's folder as a version. If there is a disk or a connection, it then does what Publish does.
func (o Office) PublishVersion(ctx context.Context, actor string, how standard.Publishing, disk string) (published standard.Publication, served []string, err error) {
	if published, err = o.Registry().Publish(ctx, actor, how); err != nil {
		return standard.Publication{}, nil, err
	} else if how.DryRun || disk == "" && o.Project.Branches.Connection == "" {
		return published, nil, nil
	}
	if served, err = o.Publish(ctx, disk); err != nil {
		err = message.Error("standard.not_delivered", "version", published.Number, "cause", err)
	}
	return published, served, err
}

// HandsOut tells whether head office has anything for its branches to pull.
func (o Office) HandsOut(ctx context.Context) (bool, error) {
	versions, err := o.Control.StandardVersions(ctx)
	return len(versions)+len(o.Project.Branches.Dictionaries)+len(o.Project.Branches.Components) > 0, err
}

// Publish leaves the standards for each branch on a disk, or else on the branches' connection, under its newest token.
// It names the branches that have one.
func (o Office) Publish(ctx context.Context, disk string) (served []string, failures error) {
	folder, err := o.transferFolder(disk)
	if err != nil {
		return nil, err
	} else if folder == nil {
		return nil, project.Usage("branch.publish_to_where")
	}
	defer folder.Close()
	for _, branch := range o.Project.Branches.Names {
		valid, err := o.credentials(ctx, branch)
		if len(valid) > 0 {
			err = o.Standards(ctx, valid[len(valid)-1].key, func(content *io.SectionReader) error {
				return folder.Put(ctx, path.Join(branch, standardsFile), content, content.Size())
			})
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("publish for %s: %w", branch, err))
		} else if len(valid) > 0 {
			served = append(served, branch)
		}
	}
	return served, failures
}
