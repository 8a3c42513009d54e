package project

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project/usersql"
)

const (
	// ModelFolder has each model's query and, optionally, its settings.
	ModelFolder = "models"
	// maxQueryBytes keeps a query well within what ClickHouse parses.
	maxQueryBytes = 200 << 10
)

// Model is the source of a feed whose rows are those of a query.
type Model struct {
	Query Expression
	// Written is the query without the project's own values.
	Written string `json:"-"`
	// Incremental has, by input, how many days before D the rows of day D need.
	Incremental map[string]Lookback `json:",omitempty"`
	Examples    []*ModelExample     `json:"-"`
	// Inputs are the feeds, dictionaries and models that the query reads, by name.
	Inputs []*Feed `json:"-"`

	columns []*modelColumn
}

// ModelSettings is models/NAME.yaml.
type ModelSettings struct {
	Description string              `yaml:"description"`
	Time        string              `yaml:"time"`
	Key         []string            `yaml:"key"`
	Incremental map[string]Lookback `yaml:"incremental"`
	Rules       []*Rule             `yaml:"rules"`
	Columns     []*modelColumn      `yaml:"columns"`
	Index       []string            `yaml:"index"`
	Retention   Retention           `yaml:"retention"`
	Examples    []*ModelExample     `yaml:"examples"`
}

type modelColumn struct {
	Name    string `yaml:"name"`
	Meaning `yaml:",inline"`
}

// Lookback is a number of days.
type Lookback int

var lookbackPattern = regexp.MustCompile(`^(?:0|(\d{1,4}) ?d)$`)

// UnmarshalYAML reads 0d, 6d and so on.
func (l *Lookback) UnmarshalYAML(node *yaml.Node) error {
	parts := lookbackPattern.FindStringSubmatch(node.Value)
	if parts == nil {
		return nodeError(node, message.Error("model.lookback_invalid"))
	}
	days, err := strconv.Atoi(cmp.Or(parts[1], "0"))
	*l = Lookback(days)
	return err
}

// Models lists them, each after its inputs.
func (p *Project) Models() []*Feed {
	return slices.DeleteFunc(slices.Clone(p.Feeds), func(f *Feed) bool { return f.Model == nil })
}

// Model finds a model.
func (p *Project) Model(name string) (*Feed, error) {
	return find("noun.model", name, p.Models(), func(f *Feed) string { return f.Name })
}

// Inputs lists what a model's query reads. Any other feed has none.
func (f *Feed) Inputs() []*Feed {
	if f.Model == nil {
		return nil
	}
	return f.Model.Inputs
}

func (p *Project) readModels() (documents []*document) {
	settings := map[string]*document{}
	for name, file := range definitions(p.Dir, ModelFolder) {
		d := openDocument(file, filepath.Join(p.Dir, file))
		if twin := settings[name]; twin != nil {
			d.fail("", "name.taken", "name", name, "file", twin.file)
		}
		settings[name], documents = d, append(documents, d)
	}
	for name, file := range filesIn(p.Dir, ModelFolder, ".sql") {
		d := settings[name]
		if delete(settings, name); d == nil {
			d = &document{file: file, root: mapping()}
			documents = append(documents, d)
		}
		f := p.readModel(name, file, d)
		if twin := p.feedNamed(name); twin != nil {
			d.fail("", "name.taken", "name", name, "file", twin.document.file)
		}
		p.Feeds = append(p.Feeds, f)
	}
	entries, _ := os.ReadDir(filepath.Join(p.Dir, ModelFolder)) // the folder is optional
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && (entry.IsDir() || strings.HasSuffix(strings.ToLower(name), ".sql.txt")) {
			p.warn(Position{File: ModelFolder + "/" + name}, "model.file_ignored")
		}
	}
	for name, d := range settings {
		d.fail("", "model.query_missing", "file", ModelFolder+"/"+name+".sql")
	}
	return documents
}

func (p *Project) readModel(name, file string, d *document) *Feed {
	var s ModelSettings
	d.fillValues(p.Dir)
	decodeDocument(d, &s)
	f := &Feed{
		Name: name, Zone: p.Zone, document: d, Description: s.Description, Time: s.Time, Key: s.Key, Rules: s.Rules, Index: s.Index, Retention: s.Retention,
		Load: Append, Resent: ResentHold, MaxRejects: percent(0), MaxDeletes: percent(100), Source: Source{Encoding: "utf-8"},
		Model: &Model{Query: Expression{At: Position{File: file}}, Incremental: s.Incremental, Examples: s.Examples, columns: s.Columns},
	}
	d.checkStoreName("", "noun.model", name)
	var err error
	if f.Model.Query.Text, err = readQuery(filepath.Join(p.Dir, file)); err != nil {
		d.faults = append(d.faults, &Error{At: f.Model.Query.At, Cause: err})
	}
	f.Model.fillValues(p.Dir, d)
	if slices.Contains(s.Rules, nil) || slices.Contains(s.Columns, nil) || slices.Contains(s.Examples, nil) {
		d.fail("", "yaml.empty_item")
		return f
	}
	f.checkSteps()
	return f
}

// readQuery gives a file's statement without its closing semicolon. Its lines keep their numbers.
func readQuery(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > maxQueryBytes {
		return "", message.Error("model.query_too_large", "limit", maxQueryBytes>>10)
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), text); err != nil || !utf8.Valid(text) {
		return "", message.Error("model.query_not_utf8")
	}
	query := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
	for _, at := range slices.Backward(usersql.Token.FindAllStringIndex(query, -1)) {
		switch token := query[at[0]:at[1]]; {
		case token == ";":
			query = query[:at[0]]
		case !usersql.IsComment(token):
			if slices.Contains(usersql.Token.FindAllString(query, -1), ";") {
				return "", message.Error("model.several_statements")
			}
			return strings.TrimRight(query, " \t\n"), nil
		}
	}
	return "", message.Error("model.query_empty")
}

// LineOf is where the query first has a name or a word, or else the file as a whole. A qualified name counts by its last part.
func (m *Model) LineOf(name string) Position {
	at := m.Query.At
	last := name[strings.LastIndex(name, ".")+1:]
	for _, found := range usersql.Token.FindAllStringIndex(m.Query.Text, -1) {
		if token := strings.Trim(m.Query.Text[found[0]:found[1]], "`\""); token == name || token == last {
			at.Line = 1 + strings.Count(m.Query.Text[:found[0]], "\n")
			break
		}
	}
	return at
}
