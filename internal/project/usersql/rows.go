package usersql

import (
	"regexp"
	"strconv"
	"strings"
)

// acrossRows matches the words by which one row of a result can depend on other rows. Aggregates are left for ClickHouse to find.
var acrossRows = regexp.MustCompile(`^(?i:SELECT|JOIN|GROUP|HAVING|QUALIFY|DISTINCT|OVER|WINDOW|UNION|EXCEPT|INTERSECT|WITH|LIMIT|OFFSET|FETCH|TOP|SAMPLE|COLUMNS|FORMAT|` +
	`neighbor|rowNumber\w*|running\w*|block\w*|[$#;])$`)

// WithColumn adds a last column to a query that only picks and sorts rows, and takes off the LIMIT in which it ends.
// The limit is -1 if it has none. Any other query is not ok.
func WithColumn(sql, column string) (query string, limit int, ok bool) {
	places := places(sql)
	token := func(i int) string { return strings.ToUpper(sql[places[i][0]:places[i][1]]) }
	if len(places) < 2 || token(0) != "SELECT" {
		return "", 0, false
	}
	end, from, depth := len(sql), 0, 0
	limit, err := strconv.Atoi(token(len(places) - 1))
	if last := len(places) - 2; err == nil && token(last) == "LIMIT" {
		end, places = places[last][0], places[:last]
	} else {
		limit = -1
	}
	for i := 1; i < len(places); i++ {
		switch word := token(i); {
		case acrossRows.MatchString(word), word == "*" && depth > 0 && strings.Contains("(,.[", token(i-1)):
			return "", 0, false
		case word == "(" || word == "[":
			depth++
		case word == ")" || word == "]":
			depth--
		case word == "FROM" && depth == 0:
			from = places[i][0]
		}
	}
	return sql[:from] + "\n, " + column + " " + sql[from:end] + "\n", limit, from > 0
}
