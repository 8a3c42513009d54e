package daymodel

import (
	"fmt"
	"strings"
)

// Definition is the file of a feed that loads Files in a mode, from a folder.
func (m Mode) Definition(folder string) string {
	columns := `{name: id, type: int}, {name: amount, type: int}, {name: till, type: string, from: "{branch}"}, {name: day, type: date, default: 2024-01-15}`
	switch m {
	case Merge, Versioned: // with its branch in it, no row would equal another branch's
		columns = strings.Replace(columns, `from: "{branch}"`, `optional: true`, 1)
	case History, Changes:
		columns = strings.Replace(columns, `default: 2024-01-15`, `from: "{date}"`, 1)
	default:
	}
	return fmt.Sprintf("source: {files: \"%s/{yyyymmdd}{revision}/{branch}.csv\", totals: none}\ncolumns: [%s]\nmax_rejects: 100%%\nmax_deletes: 100%%\n", folder, columns) + map[Mode]string{
		Append:    "time: day",
		Merge:     "time: day\nkey: id\nload: merge",
		Versioned: "time: day\nkey: id\nload: merge\nversion: amount",
		Sync:      "time: day\nkey: id\nload: sync",
		Replace:   "time: day\nload: replace",
		History:   "key: id\nload: scd2",
		Changes:   fmt.Sprint("key: id\nload: scd2\nchanges: true\ndeleted: amount = ", Deleted),
	}[m]
}

// Query gives the facts of such a feed, each as one text that fmt.Sprint would give of it.
func (m Mode) Query(feed string) string {
	days := "0, 0"
	if m == History || m == Changes {
		days = "if(day = valid_from, toDayOfMonth(valid_from), 99), if(valid_to = '2299-12-31', 0, toDayOfMonth(valid_to))"
	}
	return fmt.Sprintf("SELECT concat('{', concat_ws(' ', id, amount, ifNull(till, ''), %s), '}') AS fact FROM %s ORDER BY fact", days, feed)
}

// Path is the file's within the folder.
func (f File) Path() string {
	revision := ""
	if f.Revision > 0 {
		revision = fmt.Sprint("_R", f.Revision)
	}
	return fmt.Sprintf("202403%02d%s/%s.csv", f.Day, revision, f.Branch)
}

// Text is its content.
func (f File) Text() string {
	text := "id,amount\n"
	for _, row := range f.Rows {
		if row.Rejected {
			text += fmt.Sprintf("%d,many\n", row.Key)
		} else {
			text += fmt.Sprintf("%d,%d\n", row.Key, row.Amount)
		}
	}
	return text
}
