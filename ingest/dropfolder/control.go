package dropfolder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/width"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

const maxControlBytes = 64 << 10

var (
	controlLine = regexp.MustCompile(`(?m)^([^\n=:]+)[=:](.*)$`)
	plainNumber = regexp.MustCompile(`^[-+]?\d+(\.\d+)?$`)
)

// ControlTotals reads a control file. One that makes no sense gives totals with a fault, and no error.
func (d *Drop) ControlTotals(ctx context.Context, feed *project.Feed, file File) (*control.ControlTotals, error) {
	totals := &control.ControlTotals{File: strings.ToValidUTF8(path.Base(file.Path), "?")}
	if file.Size > maxControlBytes {
		totals.Fault = message.Text("drop.control_too_large", "limit", maxControlBytes>>10)
		return totals, nil
	}
	var text []byte
	err := d.with(ctx, func(f folder) error {
		from, err := f.open(ctx, file, 0)
		if err != nil {
			return err
		}
		encoding, _ := htmlindex.Get(d.source.Encoding)
		text, err = io.ReadAll(transform.NewReader(io.LimitReader(from, maxControlBytes), unicode.BOMOverride(encoding.NewDecoder())))
		return errors.Join(err, from.Close())
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", d.Name(file.Path), err)
	}
	totals.Figures, totals.Fault = figuresIn(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), feed)
	return totals, nil
}

func figuresIn(text string, feed *project.Feed) (figures map[string]decimal.Decimal, fault string) {
	var names, values []string
	if feed.Source.ControlPattern != "" {
		pattern := regexp.MustCompile(feed.Source.ControlPattern) // the project has checked it
		names, values = pattern.SubexpNames(), pattern.FindStringSubmatch(text)
		if values == nil {
			return nil, message.Text("drop.control_no_match")
		}
	} else {
		for _, line := range controlLine.FindAllStringSubmatch(width.Fold.String(text), -1) {
			names, values = append(names, strings.TrimSpace(line[1])), append(values, line[2])
		}
	}
	figures, wanted := map[string]decimal.Decimal{}, feed.Controlled()
	for i, name := range names {
		at := slices.IndexFunc(wanted, func(ours string) bool { return strings.EqualFold(ours, name) })
		if at < 0 {
			at = slices.IndexFunc(wanted, func(ours string) bool { return readFrom(feed, ours, name) })
		}
		if at < 0 {
			continue
		}
		number := strings.TrimSpace(values[i])
		if feed.Source.Decimal == "," {
			number = strings.NewReplacer(",", ".", ".", ",").Replace(number)
		}
		if !plainNumber.MatchString(number) {
			return nil, message.Text("drop.control_not_number", "total", wanted[at])
		}
		if _, twice := figures[wanted[at]]; twice {
			return nil, message.Text("drop.control_repeated", "total", wanted[at])
		}
		figures[wanted[at]] = decimal.RequireFromString(number)
	}
	if len(figures) == 0 {
		return nil, message.Text("drop.control_no_totals")
	}
	return figures, ""
}

// readFrom tells whether a column has this heading in the source.
func readFrom(feed *project.Feed, column, heading string) bool {
	return slices.ContainsFunc(feed.Columns, func(c *project.Column) bool {
		return c.Name == column && len(c.From) == 1 && strings.EqualFold(width.Fold.String(c.From[0]), heading)
	})
}
