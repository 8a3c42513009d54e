package branch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/export"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/warehouse"
)

// The standards travel as a bundle with a part for each dictionary's entries, in JSON.
const (
	standardsFile = "standards"
	// pulledMark starts a dictionary's file that the next pull may overwrite.
	pulledMark = "# Pulled from head office. `decant branch pull` overwrites this file.\n"
)

// standards is the manifest of that bundle.
type standards struct {
	// Dictionaries has the text of each one's file.
	Dictionaries map[string]string `json:"dictionaries"`
	// Components is a pack.
	Components string `json:"components,omitempty"`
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

// Standards seals the published entries of the standard dictionaries, and the standard components, for one token.
func (o Office) Standards(ctx context.Context, key []byte, send func(content *io.SectionReader) error) error {
	offered, manifest := o.Project.Branches, standards{Dictionaries: map[string]string{}}
	for _, name := range offered.Dictionaries {
		dictionary, err := o.Project.Feed(name)
		if err != nil {
			return err
		}
		if snapshot, err := o.Loader.Published(ctx, dictionary); err != nil {
			return err
		} else if snapshot.Mark == 0 {
			return Refusal(fmt.Sprintf("head office has not loaded the dictionary %s yet", name))
		}
		manifest.Dictionaries[name] = definitionOf(dictionary)
	}
	if len(offered.Components) > 0 {
		pack, _, err := project.Pack(o.Project.Dir, offered.Components)
		if manifest.Components = string(pack); err != nil {
			return err
		}
	}
	return o.inScratch(func(dir string) error {
		name := filepath.Join(dir, standardsFile)
		if err := writeBundle(name, key, manifest, offered.Dictionaries, func(part string, to io.Writer) error { return o.writeEntries(ctx, part, to) }); err != nil {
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
	text := fmt.Sprintf("source: {files: %s}\ncolumns:\n", project.Scalar(entriesOf(dictionary.Name)))
	for _, field := range dictionary.Fields {
		column := project.Column{Field: *field, From: []string{field.Name}, Trim: new(field.Type != project.String)}
		column.Mask = project.Mask{}
		text += "  - " + column.Declaration() + "\n"
	}
	text += "key: " + project.Sequence(dictionary.Key) + "\n"
	for _, setting := range [][2]string{{"valid_from", dictionary.ValidFrom}, {"valid_to", dictionary.ValidTo}, {"parent", dictionary.Parent}} {
		if setting[1] != "" {
			text += setting[0] + ": " + project.Scalar(setting[1]) + "\n"
		}
	}
	return text
}

func entriesOf(dictionary string) string { return "standards/" + dictionary + ".json" }

// Publish leaves the standards for each branch on a disk, or else on the branches' connection, under its newest token.
// It names the branches that have one.
func (o Office) Publish(ctx context.Context, disk string) (served []string, failures error) {
	shelf, err := o.shelf(disk)
	if err != nil {
		return nil, err
	} else if shelf == nil {
		return nil, project.UsageError("name a disk with --to, or set `branches.connection`; over HTTPS there is nothing to publish")
	}
	defer shelf.Close()
	for _, branch := range o.Project.Branches.Names {
		valid, err := o.credentials(ctx, branch)
		if len(valid) > 0 {
			err = o.Standards(ctx, valid[len(valid)-1].key, func(content *io.SectionReader) error {
				return shelf.Put(ctx, path.Join(branch, standardsFile), content, content.Size())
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

// Pulled is a standard that a branch has now.
type Pulled struct{ Kind, Name string }

// Pull writes head office's standards into the project's files. The next run loads the dictionaries that have changed.
// It overwrites a dictionary that the branch has defined itself only with replace.
func (o Office) Pull(ctx context.Context, disk string, replace bool) (pulled []Pulled, err error) {
	key, err := o.key()
	if err != nil {
		return nil, err
	}
	from, err := o.carrier(disk)
	if err != nil {
		return nil, err
	} else if from == nil {
		return nil, project.UsageError("name a disk with --from, or set `head_office.connection`")
	}
	defer from.Close()
	err = o.inScratch(func(dir string) error {
		name, manifest := filepath.Join(dir, ".bundle"), standards{}
		err := persist(ctx, func() error {
			return from.standards(ctx, func(content io.Reader) error { return save(name, content) })
		})
		if err == nil {
			err = unpackStandards(name, key, &manifest)
		}
		if err != nil {
			return fmt.Errorf("fetch the standards: %w", err)
		}
		pulled, err = o.adopt(dir, manifest, replace)
		return err
	})
	return pulled, err
}

func save(name string, content io.Reader) error {
	return export.WriteFile(name, func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	})
}

// unpackStandards writes each dictionary's entries beside the bundle.
func unpackStandards(name string, key []byte, manifest *standards) error {
	content, err := openBundle(name, key, manifest)
	if err != nil {
		return err
	}
	return errors.Join(content.eachChunk(func(part string, chunk []byte) error {
		if err := project.CheckFeedName(part); err != nil {
			return err
		}
		file, err := os.OpenFile(filepath.Join(filepath.Dir(name), part), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
		if err != nil {
			return err
		}
		_, err = file.Write(chunk)
		return errors.Join(err, file.Sync(), file.Close())
	}), content.Close())
}

// adopt writes nothing if a dictionary is refused. It leaves a definition that has not changed alone, so that `serve` need not start again.
func (o Office) adopt(dir string, manifest standards, replace bool) (pulled []Pulled, err error) {
	p, changed := o.Project, map[string]string{}
	names := slices.Sorted(maps.Keys(manifest.Dictionaries))
	for _, name := range names {
		file, text := "dictionaries/"+name+".yaml", pulledMark+manifest.Dictionaries[name]
		old, _ := os.ReadFile(p.Path(file)) // it need not exist
		if string(old) == text {
			continue
		} else if len(old) > 0 && !replace && !bytes.HasPrefix(old, []byte(pulledMark)) {
			return nil, fmt.Errorf("%s is the branch's own; --replace puts head office's in its place", file)
		}
		if _, err := p.With(file, &text); err != nil {
			return nil, fmt.Errorf("head office's dictionary %s does not fit this project: %w", name, err)
		}
		changed[file] = text
	}
	if manifest.Components != "" {
		pack := filepath.Join(dir, "components.yaml")
		if err := save(pack, strings.NewReader(manifest.Components)); err != nil {
			return nil, err
		}
		components, err := project.Unpack(p.Dir, pack, true)
		if err != nil {
			return nil, err
		}
		for _, c := range components {
			pulled = append(pulled, Pulled{"component", c.Name})
		}
	}
	for _, name := range names {
		err = errors.Join(err, os.MkdirAll(p.Path("standards"), 0o755), os.MkdirAll(p.Path("dictionaries"), 0o755),
			os.Rename(filepath.Join(dir, name), p.Path(entriesOf(name))))
		pulled = append(pulled, Pulled{"dictionary", name})
	}
	for file, text := range changed {
		if err == nil {
			err = save(p.Path(file), strings.NewReader(text))
		}
	}
	return pulled, err
}
