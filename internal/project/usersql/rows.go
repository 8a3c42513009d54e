package project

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
func (e Expression) WithColumn(column string) (query string, limit int, ok bool) {
	var places [][]int
	for _, place := range sqlToken.FindAllStringIndex(e.Text, -1) {
		if token := e.Text[place[0]:place[1]]; !strings.HasPrefix(token, "--") && !strings.HasPrefix(token, "/*") {
			places = append(places, place)
		}
	}
	token := func(i int) string { return strings.ToUpper(e.Text[places[i][0]:places[i][1]]) }
	if len(places) < 2 || token(0) != "SELECT" {
		return "", 0, false
	}
	end, from, depth := len(e.Text), 0, 0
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
	return e.Text[:from] + "\n, " + column + " " + e.Text[from:end] + "\n", limit, from > 0
}

var dayParameter = regexp.MustCompile(`^\{\s*(from|to)\s*:\s*(Date|Date32|String)\s*\}`)

// WithDays puts two days in place of the parameters {from:Date} and {to:Date}, wherever those are not text.
func WithDays(sql, from, to string) string {
	var filled strings.Builder
	done := 0
	for _, place := range sqlToken.FindAllStringIndex(sql, -1) {
		if found := dayParameter.FindStringSubmatch(sql[place[0]:]); found != nil {
			filled.WriteString(sql[done:place[0]] + "to" + found[2] + "('" + map[string]string{"from": from, "to": to}[found[1]] + "')")
			done = place[0] + len(found[0])
		}
	}
	return filled.String() + sql[done:]
}
