package ingest

import (
	"regexp"
	"slices"

	"github.com/decant-etl/decant/internal/base/message"
)

// outline is the shape of the start of a JSON or XML document: its branches, with repeats laid on one another.
type outline struct {
	root *branch
	open []*branch
}

type branch struct {
	path     []string
	children []*branch
	byName   map[string]*branch
	// lastParent is the parent's count when this was last entered.
	count, lastParent int
	// listed is set for a branch that repeats within one parent, or is a list.
	listed bool
	// values counts the branches entered below it.
	values int
}

func newOutline() *outline {
	root := &branch{count: 1}
	return &outline{root: root, open: []*branch{root}}
}

func (o *outline) current() *branch { return o.open[len(o.open)-1] }

func (o *outline) enter(name string) {
	parent := o.current()
	b := parent.byName[name]
	if b == nil {
		b = (&branch{path: append(slices.Clone(parent.path), name)})
		if parent.byName == nil {
			parent.byName = map[string]*branch{}
		}
		parent.children, parent.byName[name] = append(parent.children, b), b
	}
	b.count, b.listed, b.lastParent = b.count+1, b.listed || b.lastParent == parent.count, parent.count
	for _, above := range o.open {
		above.values++
	}
	o.open = append(o.open, b)
}

func (o *outline) leave() { o.open = o.open[:len(o.open)-1] }

func (b *branch) walk(visit func(*branch) (deeper bool)) {
	if visit(b) {
		for _, child := range b.children {
			child.walk(visit)
		}
	}
}

var indexSteps = regexp.MustCompile(`\.\d+\b`)

// recordPath finds the branch under which most of the wanted names lie. With none of them, it
// finds the largest list.
func (o *outline) recordPath(wanted []want) ([]string, error) {
	scores := map[*branch]int{}
	paths := map[string]bool{}
	for _, w := range wanted {
		paths[indexSteps.ReplaceAllString(foldPath(w.name), "")] = true
	}
	o.root.walk(func(b *branch) bool {
		above, rest := make([]*branch, 0, len(b.path)), ""
		for at, i := o.root, 0; i < len(b.path); at, i = at.byName[b.path[i]], i+1 {
			above = append(above, at)
		}
		for i := len(b.path) - 1; i >= 0; i-- {
			if rest = foldPath(b.path[i] + "." + rest); paths[rest] {
				scores[above[i]]++
			}
		}
		return true
	})
	var best, rival *branch
	o.root.walk(func(b *branch) bool {
		switch {
		case scores[b] > scores[best]:
			best, rival = b, nil
		case scores[b] == 0 || scores[b] < scores[best]:
		// A record may hold something that has the same names as itself.
		case !best.listed || len(b.path) < len(best.path) || !slices.Equal(b.path[:len(best.path)], best.path):
			rival = b
		}
		return true
	})
	if rival != nil {
		return nil, message.Error("file.records_ambiguous", "first", joinPath(best.path), "second", joinPath(rival.path))
	}
	if best == nil {
		best = o.largestList()
	}
	return best.path, nil
}

// largestList falls back on the first branch that forks, since a file may have a single record.
func (o *outline) largestList() (best *branch) {
	o.root.walk(func(b *branch) bool {
		if b.listed && (best == nil || b.values > best.values) {
			best = b
		}
		return !b.listed
	})
	if best != nil && (best.values > 0 || len(best.path) == 0) {
		return best
	}
	for best = o.root; len(best.children) == 1 && best.children[0].children != nil; {
		best = best.children[0]
	}
	return best
}
