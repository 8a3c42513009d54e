// Package superset writes the file from which Apache Superset imports a project's KPIs as datasets.
package superset

import (
	"archive/zip"
	"io"
	"path"

	"github.com/google/uuid"
	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/kpi"
)

// formatVersion is that of Superset's exports.
const formatVersion = "1.0.0"

// namespace must never change: Superset knows what to update by the UUIDs that are made in it.
var namespace = uuid.MustParse("6f1c9a52-3d0b-4f6e-9a47-d5b08c2e71a3")

func idOf(names ...string) text {
	return text(uuid.NewSHA1(namespace, []byte(path.Join(names...))).String())
}

// text is always quoted, since Superset reads YAML 1.1, in which more plain words have a meaning.
type text string

func (t text) MarshalYAML() (any, error) {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(t)}, nil
}

type metadata struct {
	Version text `yaml:"version"`
	Type    text `yaml:"type"`
}

// Write writes the bundle. The same project and server always give the same bytes.
func Write(out io.Writer, p *project.Project, metrics map[*project.KPI][]kpi.Metric, server Server) error {
	bundle := zip.NewWriter(out)
	err := add(bundle, "metadata", metadata{formatVersion, "SqlaTable"})
	if err == nil {
		err = add(bundle, path.Join("databases", p.Name), databaseOf(p, server))
	}
	for i := 0; i < len(p.KPIs) && err == nil; i++ {
		k := p.KPIs[i]
		err = add(bundle, path.Join("datasets", p.Name, k.View()), datasetOf(p, k, metrics[k]))
	}
	if err != nil {
		return err
	}
	return bundle.Close()
}

// add puts a file into the one top folder that Superset expects.
func add[T metadata | database | dataset](bundle *zip.Writer, name string, content T) error {
	file, err := bundle.Create(path.Join("decant", name+".yaml"))
	if err != nil {
		return err
	}
	return yaml.NewEncoder(file).Encode(content)
}
