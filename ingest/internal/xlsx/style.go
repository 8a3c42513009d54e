package xlsx

import (
	"encoding/xml"
	"strconv"

	"github.com/decant-etl/decant/ingest/internal/markup"
	"github.com/decant-etl/decant/ingest/internal/sheet"
)

func (w *Workbook) readStyles(part string) error {
	custom, ofCells := map[string]sheet.Style{}, false
	return w.elements(part, func(e xml.StartElement) {
		id := markup.Attribute(e, "numFmtId")
		switch e.Name.Local {
		case "cellXfs", "cellStyleXfs":
			ofCells = e.Name.Local == "cellXfs"
		case "numFmt":
			custom[id] = sheet.StyleOfCode(markup.Attribute(e, "formatCode"))
		case "xf":
			if s, ok := custom[id]; ofCells && ok {
				w.styles = append(w.styles, s)
			} else if ofCells {
				number, _ := strconv.Atoi(id) // no number is the general format
				w.styles = append(w.styles, sheet.BuiltInStyle(number))
			}
		}
	})
}
