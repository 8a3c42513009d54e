package warehouse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/project"
)

var (
	wrappers          = regexp.MustCompile(`^(?:(?:Nullable|LowCardinality)\()*(\w+)`)
	syntaxError       = regexp.MustCompile(`Syntax error: failed at position \d+ \((.+?)\) \(line (\d+),`)
	unknownIdentifier = regexp.MustCompile("identifier [`']([^`']+)[`']")
)

// TypeOf checks a user's expression over some fields, and returns the family of its type, such
// as Decimal or UInt8. A fault in the expression is a *project.Error.
func (c *Client) TypeOf(ctx context.Context, e project.Expression, fields []*project.Field) (string, error) {
	columns, names := make([]string, len(fields)), make([]string, len(fields))
	for i, field := range fields {
		columns[i], names[i] = Name(field.Name)+" "+NullableType(field, c.Zone), field.Name
	}
	// In WHERE as well, because there ClickHouse refuses aggregates and windows.
	query := fmt.Sprintf("SELECT %[1]s FROM null(%[2]s) WHERE isNull(%[1]s)", e.SQL(), Text(strings.Join(columns, ", ")))
	var described export.Table
	err := c.Guard(ctx, query)
	if err == nil {
		err = c.Select(ctx, "DESCRIBE ("+withStandIns(ctx, query)+")", nil, &described)
	}
	if err == nil && (len(described.Rows) != 1 || strings.Contains(strings.ToLower(e.Text), "arrayjoin")) {
		err = Refusal("the expression must give one value for each row")
	}
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return "", &project.Error{At: e.At, Message: string(refusal)}
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		if name := unknownIdentifier.FindStringSubmatch(refusal.Message); name != nil && !slices.Contains(names, name[1]) {
			return "", &project.Error{At: e.At, Message: project.Unknown("column", name[1], names)}
		}
		return "", &project.Error{At: e.At, Message: cmp.Or(syntaxFault(e, refusal.Message), refusal.Message)}
	}
	if err != nil {
		return "", err
	}
	return wrappers.FindStringSubmatch(described.Rows[0][1].Text)[1], nil
}

// syntaxFault rewords a syntax error, which would quote the query around the expression. It is empty for any other.
func syntaxFault(e project.Expression, message string) string {
	found := syntaxError.FindStringSubmatch(message)
	if found == nil {
		return ""
	}
	if line, _ := strconv.Atoi(found[2]); line > strings.Count(e.Text, "\n")+1 {
		return "the expression is incomplete"
	}
	fault := fmt.Sprintf("the expression cannot be read from %q on", found[1])
	if found[1][0] >= utf8.RuneSelf {
		fault += "; type plain punctuation, not full-width"
	}
	return fault
}

// CheckCondition is TypeOf for an expression that must be true or false.
func (c *Client) CheckCondition(ctx context.Context, e project.Expression, fields []*project.Field) error {
	family, err := c.TypeOf(ctx, e, fields)
	if err == nil && family != "UInt8" && family != "Bool" {
		return &project.Error{At: e.At, Message: "the expression must be true or false, but gives a " + family}
	}
	return err
}
