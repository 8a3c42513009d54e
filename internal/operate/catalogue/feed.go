package catalogue

import (
	"cmp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
)

// Feed is a feed, a dictionary or a model.
type Feed struct {
	Name        string      `json:"name"`
	Dictionary  bool        `json:"dictionary"`
	Description string      `json:"description"`
	Source      Source      `json:"source"`
	Load        string      `json:"load"`
	Key         []string    `json:"key,omitempty"`
	Time        string      `json:"time,omitempty"`
	Filter      string      `json:"filter,omitempty"`
	Columns     []Column    `json:"columns"`
	Rules       []Rule      `json:"rules,omitempty"`
	Model       *ModelEntry `json:"model,omitempty"`
}

// Source is where a feed's rows come from.
type Source struct {
	Kind        string `json:"kind" doc:"files, table, query, topic, index, api, listen, push, branches, inline, dictionary or model."`
	Description string `json:"description,omitempty"`
	Connection  string `json:"connection,omitempty"`
	Location    string `json:"location,omitempty" doc:"The files, the table or the like. Only an operator gets it."`
}

// Column is one of DW's. It is read from the source, looked up, derived, a surrogate key, or given by a model's query.
type Column struct {
	Name        string   `json:"name"`
	Label       string   `json:"label,omitempty"`
	Description string   `json:"description"`
	Type        string   `json:"type"`
	Required    bool     `json:"required"`
	Mask        string   `json:"mask,omitempty"`
	Checks      []string `json:"checks,omitempty"`
	From        []string `json:"from,omitempty" doc:"The source's columns that it is read from."`
	Lookup      *Place   `json:"lookup,omitempty" doc:"The column of a dictionary or master feed that it is taken from."`
	SQL         string   `json:"sql,omitempty"`
	Uses        []string `json:"uses,omitempty" doc:"The feed's columns that it is looked up by or derived from."`
	Inputs      []Place  `json:"inputs,omitempty" doc:"In a model, the columns that its values are computed from, where the query shows them."`
	Into        []Place  `json:"into,omitempty" doc:"The columns of other feeds and models that are taken from it, computed from it or matched with it."`
	KPIs        []string `json:"kpis,omitempty" doc:"Those that it goes into."`
}

// Rule rejects the rows for which its check is false. A model's holds the build.
type Rule struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Check       string   `json:"check"`
	Message     string   `json:"message,omitempty"`
	Columns     []string `json:"columns"`
}

// Column finds one, or gives nil.
func (f *Feed) Column(name string) *Column {
	if at := slices.IndexFunc(f.Columns, func(c Column) bool { return c.Name == name }); at >= 0 {
		return &f.Columns[at]
	}
	return nil
}

func feedOf(feed *project.Feed) Feed {
	f := Feed{feed.Name, feed.Dictionary, feed.Description, sourceOf(feed), string(feed.Load), feed.Key, feed.Time, feed.Filter.Text, nil, nil, nil}
	for _, field := range feed.Fields {
		f.Columns = append(f.Columns, columnOf(feed, field))
	}
	for _, rule := range feed.Rules {
		f.Rules = append(f.Rules, Rule{rule.Name, rule.Description, rule.Check.Text, rule.Message, columnsAmong(feed, rule.Needs())})
	}
	return f
}

func sourceOf(feed *project.Feed) Source {
	s := &feed.Source
	source := Source{Kind: "inline", Description: s.Description, Connection: s.Connection}
	for _, place := range [][2]string{
		{"files", strings.Join(s.Files, ", ")}, {"table", s.Table}, {"query", s.Query}, {"topic", s.Topic},
		{"index", s.Index}, {"api", s.API}, {"listen", s.Listen}, {"branches", strings.Join(s.Branches, ", ")}, {"dictionary", feed.From},
	} {
		if place[1] != "" {
			source.Kind, source.Location = place[0], place[1]
		}
	}
	if s.Push {
		source.Kind = "push"
	}
	return source
}

func columnOf(feed *project.Feed, field *project.Field) Column {
	c := Column{Name: field.Name, Type: field.TypeText(), Required: field.Required, Mask: string(field.Mask.Kind)}
	var meaning project.Meaning
	for _, column := range feed.Columns {
		if column.Name == c.Name {
			meaning, c.From, c.Checks = column.Meaning, column.From, checksOf(column)
		}
	}
	for _, derive := range feed.Derive {
		if derive.Name == c.Name {
			meaning, c.SQL, c.Uses = derive.Meaning, derive.SQL.Text, columnsAmong(feed, derive.Needs())
		}
	}
	for _, lookup := range feed.Lookups {
		if at := slices.Index(lookup.Gives(), c.Name); at >= 0 {
			taken, _ := lookup.Dictionary.Field(lookup.Take[at].Theirs) // the project is checked
			theirs := columnOf(lookup.Dictionary, taken)
			meaning, c.Lookup, c.Uses = project.Meaning{Label: theirs.Label, Description: theirs.Description}, &Place{lookup.Name, taken.Name}, lookup.Needs()
		}
	}
	c.Label, c.Description = meaning.Label, meaning.Description
	if c.Name == feed.Surrogate {
		c.Uses = feed.Key
	}
	return c
}

func checksOf(column *project.Column) (checks []string) {
	none := new("")
	for _, check := range [][2]string{
		{"min", *cmp.Or(column.Min, none)}, {"max", *cmp.Or(column.Max, none)}, {"in", strings.Join(column.In, ", ")}, {"pattern", column.Pattern},
	} {
		if check[1] != "" {
			checks = append(checks, check[0]+": "+check[1])
		}
	}
	return checks
}
