package message

import (
	"regexp"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/language"
)

// The stores, the logs and the code in between hold Decant's words as English text, and so do the stores of earlier releases.
// So a text is put into another language where it is shown, by finding the messages of the catalogue that it is made of.

const (
	// mostJoints bounds the search. A text that has more is taken half by half.
	mostJoints = 12
	// slightPattern is the weight under which a pattern may match by chance.
	slightPattern = 10
	// longestKnown keeps the cache small.
	longestKnown = 1000
)

// known spares a list the search for each of its rows. Only Chinese is kept, since English needs none.
var known = must(lru.New[string, string](4096))

// Reword gives a text that Decant has worded in another language. Names, values and the words of other programs stay as they are.
// It is not for text that a user has written.
func Reword(text string, lang language.Tag) string {
	if lang == language.English || text == "" {
		return text
	} else if worded, found := known.Get(text); found {
		return worded
	}
	worded := (&rewording{lang, map[string]reading{}}).read(text, true).text
	if len(text) <= longestKnown {
		known.Add(text, worded)
	}
	return worded
}

// reading is one way to take a text. Its weight is how much of the text is the catalogue's.
type reading struct {
	text   string
	weight int
}

type rewording struct {
	lang language.Tag
	seen map[string]reading
}

// joint matches what may stand between two messages, or between a name and a message. It also matches quoted text, in which nothing does.
var joint = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|\n\s*|[;:,.] +| \(|\)$| · | {2,}# |^\s+`)

// read takes a single word for a message only where one is expected, since it may be a name.
func (r *rewording) read(text string, expected bool) reading {
	if !expected && !strings.Contains(text, " ") {
		return reading{text: text}
	} else if best, found := r.seen[text]; found {
		return best
	}
	best := r.whole(text)
	var joints [][]int
	for _, place := range joint.FindAllStringIndex(text, -1) {
		if text[place[0]] != '"' {
			joints = append(joints, place)
		}
	}
	if len(joints) > mostJoints {
		joints = [][]int{strongest(text, joints)}
	}
	for _, place := range joints {
		end := place[0]
		if text[end] == '.' { // a sentence keeps its stop
			end++
		}
		left, right := r.read(text[:end], false), r.read(text[place[1]:], false)
		// Of two readings that explain as much, a list of messages is likelier than one that has the rest of the list in its last argument.
		if weight := left.weight + right.weight; weight > best.weight || weight == best.weight && text[place[0]] == ';' && left.weight > 0 && right.weight > 0 {
			best = reading{left.text + text[end:place[1]] + right.text, weight}
		}
	}
	r.seen[text] = best
	return best
}

// strongest is the joint nearest the middle, of the kind that is least likely to lie within a message.
func strongest(text string, joints [][]int) (best []int) {
	distance := func(place []int) int { return max(place[0], len(text)-place[0]) }
	for _, kinds := range []string{"\n", ".", ";", ":,( )"} {
		for _, place := range joints {
			if strings.Contains(kinds, text[place[0]:place[0]+1]) && (best == nil || distance(place) < distance(best)) {
				best = place
			}
		}
		if best != nil {
			return best
		}
	}
	return joints[len(joints)/2]
}

// whole takes a text as one message. Of two that explain as much of it, the longer is the outer one.
func (r *rewording) whole(text string) reading {
	best, outer := reading{text: text}, 0
	for _, p := range patterns() {
		if values, ok := p.match(text); ok {
			if found := r.as(p, values); found.weight > best.weight || found.weight == best.weight && found.weight > 0 && p.weight > outer {
				best, outer = found, p.weight
			}
		}
	}
	return best
}

var startsWord = regexp.MustCompile(`^ \w`)

// as words one match. A pattern as slight as "… of …" fits many sentences by chance, so it counts only around names and messages.
func (r *rewording) as(p *pattern, values []string) reading {
	weight, args := p.weight, map[string]any{}
	for i, s := range p.slots {
		if args[s.name] = values[i]; s.quoted {
			continue
		}
		// A name or a number at the start of a sentence has no joint in it. What comes before one is another message.
		if i == 0 && p.fixed[0] == "" && startsWord.MatchString(p.fixed[1]) && strings.ContainsAny(values[0], ":;\n") && strings.Contains(values[0], " ") {
			return reading{}
		}
		inner := r.read(values[i], s.name == "kind" || s.name == "comparison")
		if p.weight < slightPattern && !strings.HasSuffix(p.fixed[i], ": ") && (inner.weight == 0 && strings.Contains(values[i], " ") || strings.HasPrefix(values[i], `"`)) {
			return reading{}
		}
		args[s.name], weight = inner.text, weight+inner.weight
	}
	return reading{embedded.render(r.lang, p.code, args), weight}
}
