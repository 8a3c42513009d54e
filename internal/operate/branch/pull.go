package branch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// Pulled is a standard that a branch has now.
type Pulled struct{ Kind, Name string }

// Pull writes head office's standards into the project's files. The next run loads the dictionaries that have changed.
// It overwrites a dictionary that the branch has defined itself only with replace.
func (o Office) Pull(ctx context.Context, disk string, replace bool) (pulled []Pulled, err error) {
	key, err := o.key()
	if err != nil {
		return nil, err
	}
	from, err := o.transport(disk)
	if err != nil {
		return nil, err
	} else if from == nil {
		return nil, project.Usage("branch.pull_from_where")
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
		pulled, err = o.adopt(ctx, dir, manifest, replace)
		return err
	})
	return pulled, err
}

// describer is nil for an Office without stores.
func (o Office) describer(ctx context.Context) project.Describer {
	if o.Loader == nil {
		return nil
	}
	return o.Loader.Describer(ctx)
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
func (o Office) adopt(ctx context.Context, dir string, manifest standards, replace bool) (pulled []Pulled, err error) {
	p, changed := o.Project, map[string]string{}
	names := slices.Sorted(maps.Keys(manifest.Dictionaries))
	for _, name := range names {
		file, text := "dictionaries/"+name+".yaml", pulledMark+manifest.Dictionaries[name]
		old, _ := os.ReadFile(p.Path(file)) // it need not exist
		if string(old) == text {
			continue
		} else if len(old) > 0 && !replace && !bytes.HasPrefix(old, []byte(pulledMark)) {
			return nil, message.Error("branch.own_file", "file", file)
		}
		if _, err := p.With(file, &text, o.describer(ctx)); err != nil {
			return nil, message.Error("branch.dictionary_unfit", "dictionary", name, "cause", err)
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
