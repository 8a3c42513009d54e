package warehouse

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/export"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/project/usersql"
	"github.com/decant-etl/decant/internal/store/sqlguard"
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
	structure := Text(strings.Join(columns, ", "))
	// In WHERE as well, because there ClickHouse refuses aggregates and windows.
	query := fmt.Sprintf("SELECT %[1]s FROM null(%[2]s) WHERE isNull(%[1]s)", e.SQL(), structure)
	var described export.Table
	err := c.Guard(ctx, "SELECT "+e.SQL())
	if err == nil {
		err = c.Select(ctx, "DESCRIBE ("+withStandIns(ctx, query)+")", nil, &described)
	}
	if err == nil && usersql.ComparesNoDay(e.Text) {
		err = c.checkComparisons(ctx, e, structure)
	}
	if err == nil && (len(described.Rows) != 1 || strings.Contains(strings.ToLower(e.Text), "arrayjoin")) {
		return "", project.Fault(e.At, "expression.not_scalar")
	}
	if refusal, ok := errors.AsType[sqlguard.Refusal](err); ok {
		return "", &project.Error{At: e.At, Cause: refusal}
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		if name := unknownIdentifier.FindStringSubmatch(refusal.Message); name != nil && !slices.Contains(names, name[1]) {
			return "", &project.Error{At: e.At, Cause: project.UnknownName("noun.column", name[1], names)}
		}
		return "", &project.Error{At: e.At, Cause: rewordSyntaxError(e, refusal.Message)}
	}
	if err != nil {
		return "", err
	}
	return wrappers.FindStringSubmatch(described.Rows[0][1].Text)[1], nil
}

// checkComparisons runs an expression on made-up rows, since ClickHouse checks the sides of a comparison only then.
// Any other refusal may be the fault of those rows.
func (c *Client) checkComparisons(ctx context.Context, e project.Expression, structure string) error {
	const noCommonType = 386
	query := fmt.Sprintf("SELECT %s FROM (SELECT * FROM generateRandom(%s, 1) LIMIT 100)", e.SQL(), structure)
	err := c.Select(ctx, withStandIns(ctx, query), nil, &export.Table{})
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Code != noCommonType {
		return nil
	}
	return err
}

// rewordSyntaxError leaves out the query around the expression, which ClickHouse would quote. Other errors keep their text.
func rewordSyntaxError(e project.Expression, text string) error {
	found := syntaxError.FindStringSubmatch(text)
	if found == nil {
		return explainDays(text, message.Error("expression.refused", "reason", text))
	}
	if line, _ := strconv.Atoi(found[2]); line > strings.Count(e.Text, "\n")+1 {
		return message.Error("expression.incomplete")
	}
	if found[1][0] >= utf8.RuneSelf {
		return message.Error("expression.full_width", "text", found[1])
	}
	return message.Error("expression.syntax", "text", found[1])
}

// CheckCondition is TypeOf for an expression that must be true or false.
func (c *Client) CheckCondition(ctx context.Context, e project.Expression, fields []*project.Field) error {
	family, err := c.TypeOf(ctx, e, fields)
	if err == nil && family != "UInt8" && family != "Bool" {
		return project.Fault(e.At, "expression.not_boolean", "type", family)
	}
	return err
}
