package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/project"
)

// rewrite changes the keys of a project file's text. Comments are kept, though not their alignment.
func rewrite(text string, change func(root *yaml.Node) error) (string, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", project.AsUsage(err)
	} else if document.Content == nil {
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return "", project.Usage("draft.not_a_mapping")
	} else if err := change(document.Content[0]); err != nil {
		return "", err
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(&document), encoder.Close())
	return out.String(), err
}

// under finds the value of a key, and adds the key if it is missing. An alias becomes a copy, and a value of another kind is emptied.
func under(mapping *yaml.Node, key string, kind yaml.Kind) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		value := pair[1]
		if pair[0].Value == key {
			if value.Kind == yaml.AliasNode {
				*value = *copyOf(value.Alias)
			}
			if value.Kind != kind {
				*value = yaml.Node{Kind: kind, LineComment: value.LineComment}
			}
			return value
		}
	}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Kind: kind})
	return mapping.Content[len(mapping.Content)-1]
}

// copyOf has no anchors, so that aliases keep to the original.
func copyOf(node *yaml.Node) *yaml.Node {
	copied := *node
	copied.Anchor, copied.Content = "", nil
	for _, child := range node.Content {
		copied.Content = append(copied.Content, copyOf(child))
	}
	return &copied
}

// addItem puts an item, which is YAML, at the end of a key's list.
func addItem(mapping *yaml.Node, key, item string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(item), &document); err != nil {
		return project.AsUsage(err)
	}
	items := under(mapping, key, yaml.SequenceNode)
	items.Content = append(items.Content, document.Content...)
	return nil
}

// Set gives a text in which the last of some nested keys has this value.
func Set(text, value string, keys ...string) (string, error) {
	return rewrite(text, func(at *yaml.Node) error {
		for _, key := range keys[:len(keys)-1] {
			at = under(at, key, yaml.MappingNode)
		}
		under(at, keys[len(keys)-1], yaml.ScalarNode).SetString(value)
		return nil
	})
}

// Step is a step of a job that one value describes. An empty Subject stands for all.
type Step struct {
	Name, Kind, Subject string
	After               []string
	Retries             int
}

// AddStep gives a job's text with one step more.
func AddStep(text string, s Step) (string, error) {
	subject := project.Scalar(cmp.Or(s.Subject, "all"))
	switch project.StepKind(s.Kind) {
	case project.BackupStep, project.VerifyBackupStep:
		subject = "true"
	case project.LoadStep, project.KPITestStep, project.ReconcileStep, project.ArchiveStep:
		if names := strings.Fields(strings.NewReplacer(",", " ", "，", " ").Replace(s.Subject)); len(names) > 1 {
			subject = project.Sequence(names)
		}
	}
	keys := []string{project.Scalar(s.Kind) + ": " + subject}
	if s.Name != "" {
		keys = slices.Insert(keys, 0, "name: "+project.Scalar(s.Name))
	}
	if len(s.After) > 0 {
		keys = append(keys, "after: "+project.Sequence(s.After))
	}
	if s.Retries > 0 {
		keys = append(keys, fmt.Sprint("retries: ", s.Retries))
	}
	return rewrite(text, func(root *yaml.Node) error { return addItem(root, "steps", "{"+strings.Join(keys, ", ")+"}") })
}

// Matched gives a feed's text with some columns read from other names, and with the file's columns of the names in add declared.
// A text that needs no change stays as it is written.
func (f *Feed) Matched(text string, feed *project.Feed, from map[string][]string, add []string) (string, error) {
	moved := func(c *project.Column) bool { return from[c.Name] != nil && !slices.Equal(from[c.Name], c.From) }
	if len(add) == 0 && !slices.ContainsFunc(feed.Columns, moved) {
		return text, nil
	}
	return rewrite(text, func(root *yaml.Node) error {
		written := under(root, "columns", yaml.SequenceNode).Content
		if len(written) != len(feed.Columns) || slices.ContainsFunc(written, func(n *yaml.Node) bool { return n.Kind != yaml.MappingNode }) {
			return project.Usage("draft.columns_elsewhere")
		}
		for i, column := range feed.Columns {
			if names := from[column.Name]; moved(column) && len(names) == 1 {
				under(written[i], "from", yaml.ScalarNode).SetString(names[0])
			} else if moved(column) {
				under(written[i], "from", yaml.SequenceNode).Content = nil
				for _, name := range names {
					if err := addItem(written[i], "from", project.Scalar(name)); err != nil {
						return err
					}
				}
			}
		}
		for i, column := range f.Columns {
			if !slices.Contains(add, column.From[0]) {
				continue
			} else if err := addItem(root, "columns", f.Columns[i].Declaration()); err != nil {
				return err
			}
		}
		return nil
	})
}
