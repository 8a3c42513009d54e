package xlsx

import (
	"encoding/xml"
	"regexp"
	"strconv"
	"strings"

	"github.com/decant-etl/decant/ingest/internal/markup"
)

// style is what a number format says about the meaning of a number.
type style struct {
	date, clock bool
	// digits is the length of a code that is shown with leading zeros.
	digits int
}

func (w *Workbook) readStyles(part string) error {
	custom, ofCells := map[string]style{}, false
	return w.elements(part, func(e xml.StartElement) {
		id := markup.Attribute(e, "numFmtId")
		switch e.Name.Local {
		case "cellXfs", "cellStyleXfs":
			ofCells = e.Name.Local == "cellXfs"
		case "numFmt":
			custom[id] = styleOfCode(markup.Attribute(e, "formatCode"))
		case "xf":
			if s, ok := custom[id]; ofCells && ok {
				w.styles = append(w.styles, s)
			} else if ofCells {
				w.styles = append(w.styles, builtInStyle(id))
			}
		}
	})
}

// builtInStyle knows the formats that files only number. 27 to 36 and 50 to 58 are East Asian, and 71 to 81 Thai.
func builtInStyle(number string) style {
	id, _ := strconv.Atoi(number) // no number is the general format
	between := func(first, last int) bool { return id >= first && id <= last }
	switch {
	case id == 22 || id == 77:
		return style{date: true, clock: true}
	case between(18, 21) || between(32, 35) || between(45, 47) || between(55, 56) || between(75, 80):
		return style{clock: true}
	}
	return style{date: between(14, 17) || between(27, 36) || between(50, 58) || between(71, 81)}
}

var (
	literals = regexp.MustCompile(`"[^"]*"|[\\_*].|general|e[-+]`)
	elapsed  = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	brackets = regexp.MustCompile(`\[[^\]]*\]`)
)

func styleOfCode(code string) style {
	if first, _, _ := strings.Cut(code, ";"); len(first) > 1 && len(first) <= 32 && strings.Trim(first, "0") == "" {
		return style{digits: len(first)}
	}
	code = brackets.ReplaceAllString(elapsed.ReplaceAllString(literals.ReplaceAllString(strings.ToLower(code), ""), "h"), "")
	if strings.ContainsAny(code, "#?") || strings.HasPrefix(code, "0") {
		return style{}
	}
	clock := strings.ContainsAny(code, "hs")
	return style{date: strings.ContainsAny(code, "yd") || !clock && strings.Contains(code, "m"), clock: clock}
}
