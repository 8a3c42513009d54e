package project

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/project/values"
)

// generalise makes a component of the definition called NAME or FOLDER/NAME, or gives nil.
// What is particular to a branch stays behind: a source, and a KPI's feed, bounds and examples.
func (p *Project) generalise(name string) *Component {
	is := func(own string, d *document) bool {
		folder, _, _ := strings.Cut(d.file, "/")
		return name == own || name == folder+"/"+own
	}
	for _, k := range p.KPIs {
		if is(k.Name, k.document) {
			return k.generalise()
		}
	}
	for _, f := range p.Feeds {
		if is(f.Name, f.document) {
			return f.generalise()
		}
	}
	return nil
}

func componentHead(description string, dictionaries []string) *yaml.Node {
	root := mapping(scalar("version"), scalar("1"), scalar("description"), scalar(description))
	if len(dictionaries) > 0 {
		root.Content = append(root.Content, scalar("needs"), mapping(scalar("dictionaries"), flowList(slices.Compact(slices.Sorted(slices.Values(dictionaries)))...)))
	}
	return root
}

// generalise needs no parameters: whoever uses the component changes a column by its name.
func (f *Feed) generalise() *Component {
	body, kind := values.At(f.document.root, 0), "feed"
	takeKey(body, "source")
	if f.Dictionary {
		kind = "dictionary"
	}
	var dictionaries []string
	for _, needed := range f.Needs() {
		if needed.Dictionary {
			dictionaries = append(dictionaries, needed.Name)
		}
	}
	root := componentHead(f.Description, dictionaries)
	root.Content = append(root.Content, scalar(kind), body)
	return componentOf(f.Name, f.document.file, root)
}

// generalise turns each column that the KPI names into a parameter, whose default is that name.
func (k *KPI) generalise() *Component {
	body, parameters := values.At(k.document.root, 0), mapping()
	for _, key := range []string{"feed", "bounds", "examples"} {
		takeKey(body, key)
	}
	parameter := func(name string) string {
		field, err := k.Feed.Field(strings.Trim(name, "`\""))
		if err != nil {
			return name
		}
		if valueAt(parameters, field.Name) == 0 {
			declared := mapping(scalar("type"), scalar(string(columnParameter)), scalar("default"), scalar(field.Name))
			declared.Style = yaml.FlowStyle
			if field.Type.Numeric() {
				declared.Content = append(declared.Content, scalar("of"), flowList(string(coltype.Decimal), string(coltype.Int), string(coltype.Float)))
			}
			parameters.Content = append(parameters.Content, scalar(field.Name), declared)
		}
		return "${" + field.Name + "}"
	}
	columnKeys := []string{"dimensions", "dimensions.name", "measures.per"}
	for _, kind := range []Aggregate{Sum, Count, Avg, Min, Max, Distinct, Quantile, Last, Closing, DailyAvg} {
		columnKeys = append(columnKeys, "measures."+string(kind))
	}
	var walk func(node *yaml.Node, path string)
	walk = func(node *yaml.Node, path string) {
		for i, child := range node.Content {
			if node.Kind == yaml.SequenceNode {
				walk(child, path)
			} else if i%2 == 1 {
				walk(child, strings.TrimPrefix(path+"."+node.Content[i-1].Value, "."))
			}
		}
		if node.Kind == yaml.ScalarNode && slices.Contains(columnKeys, path) {
			node.Value = parameter(node.Value)
		} else if path == "where" || path == "measures.where" {
			node.Value = sqlWord.ReplaceAllStringFunc(node.Value, parameter)
		}
	}
	walk(body, "")
	var dictionaries []string
	for _, dimension := range k.Dimensions {
		if dimension.hierarchyName != "" {
			dictionaries = append(dictionaries, dimension.hierarchyName)
		}
	}
	root := componentHead(cmp.Or(k.Description, k.Label), dictionaries)
	root.Content = append(root.Content, scalar("parameters"), parameters, scalar("kpi"), body)
	return componentOf(k.Name, k.document.file, root)
}

// sqlWord is a token of SQL, but takes a function's name with its parenthesis, so that it is no column's.
var sqlWord = regexp.MustCompile(`[\pL\pN_]+\(|` + usersql.Token.String())
