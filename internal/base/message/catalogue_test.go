package message

import (
	"go/ast"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nicksnyder/go-i18n/v2/i18n"
	"go.yaml.in/yaml/v3"
)

var (
	codeForm = regexp.MustCompile(`^[a-z0-9]+\.[a-z0-9_]+$`)
	action   = regexp.MustCompile(`\{\{.*?\}\}`)
	field    = regexp.MustCompile(`[{ (]\.([a-zA-Z_0-9]+)`)
)

// argumentsIn reads one language's catalogue, and gives the sorted names that each code's templates use.
func argumentsIn(t *testing.T, lang string) map[string][]string {
	byCode := map[string][]string{}
	for _, file := range must(fs.Glob(files, "catalogue/"+lang+"/*")) {
		messages, err := i18n.ParseMessageBytes(must(files.ReadFile(file)), yaml.Unmarshal)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		for _, m := range messages {
			if area, _, _ := strings.Cut(m.ID, "."); !codeForm.MatchString(m.ID) || area+".yaml" != path.Base(file) {
				t.Errorf("%s: the code %s is not the file's name, a dot and lower-case words", file, m.ID)
			}
			if _, err := parser.Parse(m.One+m.Other, "", ""); err != nil || m.Other == "" {
				t.Errorf("%s is not a template: %v", m.ID, err)
			}
			if strings.Contains(m.One+m.Other, "printf") {
				t.Errorf("%s: cut the argument where it is given, or else more of it is stored than is shown", m.ID)
			}
			var names []string
			if m.One != "" {
				names = append(names, "count")
			}
			for _, name := range field.FindAllStringSubmatch(strings.Join(action.FindAllString(m.One+m.Other, -1), ""), -1) {
				names = append(names, name[1])
			}
			slices.Sort(names)
			byCode[m.ID] = slices.Compact(names)
		}
	}
	return byCode
}

func TestSourceAndCatalogueAgree(t *testing.T) {
	catalogue, used := argumentsIn(t, "en"), map[string]bool{}
	for _, u := range uses() {
		code := literal(u.code)
		want, found := catalogue[code]
		if !found {
			t.Errorf("%s: %s is not a code of the catalogue", u.at, types.ExprString(u.code))
			continue
		}
		used[code] = true
		var names []string
		for pair := range slices.Chunk(u.args, 2) {
			names = append(names, literal(pair[0]))
		}
		slices.Sort(names)
		if len(u.args)%2 != 0 || !slices.Equal(names, want) {
			t.Errorf("%s: %s needs a name and a value for each of %q, and has %q", u.at, code, want, names)
		}
	}
	for code := range catalogue {
		if !used[code] {
			t.Errorf("nothing uses %s", code)
		}
	}
}

// forDevelopers are the folders whose errors no user reads.
var forDevelopers = []string{"internal/bench/", "internal/testenv/", "kpi/internal/reference/"}

var (
	verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)
	word = regexp.MustCompile(`[a-zA-Z][\w'.-]+`)
)

// isProse lets a prefix of up to three words pass, if all that it does is to say where the wrapped error arose.
func isProse(format string) bool {
	words := len(word.FindAllString(verb.ReplaceAllString(format, ""), -1))
	return words > 3 || words > 0 && !strings.HasSuffix(format, ": %w")
}

// An error that only a programmer can cause is a panic, and needs no code.
func TestErrorsComeFromTheCatalogue(t *testing.T) {
	for file, tree := range source() {
		if slices.ContainsFunc(forDevelopers, func(prefix string) bool { return strings.HasPrefix(file, prefix) }) {
			continue
		}
		ast.Inspect(tree, func(node ast.Node) bool {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				return true
			}
			name := types.ExprString(call.Fun)
			if name == "errors.New" || name == "fmt.Errorf" {
				for part := range ast.Preorder(call.Args[0]) {
					if isProse(literal(part)) {
						t.Errorf("%s: %q belongs in the catalogue", positions.Position(part.Pos()), literal(part))
					}
				}
			}
			return name != "panic"
		})
	}
}
