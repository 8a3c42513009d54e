package coltype

import (
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/decant-etl/decant/internal/base/message"
)

// DateTime is an instant, in microseconds from 1970. It is shown in the project's time zone.
const DateTime Type = "datetime"

func init() {
	Register(DateTime, Temporal|HasClock, func(Size) Definition {
		return Definition{
			Parse:     parseDateTime,
			Canonical: func(v *Value) string { return v.Number(0).String() },
			Literal: func(text string, zone *time.Location) (string, bool) {
				at, err := time.Parse(time.RFC3339, strings.TrimSpace(text))
				return at.In(zone).Format("2006-01-02 15:04:05.000000"), err == nil
			},
			Storage: func(zone string) string { return "DateTime64(6, " + zone + ")" },
			Layout:  LayoutInt64,
			Parquet: func() parquet.Node { return parquet.Timestamp(parquet.Microsecond) },
			Normalise: func(text string) string {
				return strings.Replace(text[:min(len(text), len(time.DateTime))], "T", " ", 1)
			},
			ConvertSQL:  convertMoment,
			SpellingSQL: func(value string) string { return "left(toString(" + value + "), 19)" },
			// With its offset, a time that a clock change repeats is read back as itself.
			UnambiguousSQL: func(value string) string {
				return "replaceOne(formatDateTime(" + value + ", '%F %T.%f%z'), '.000000', '')"
			},
			ZonelessSQL: call("toUnixTimestamp64Micro"),
		}
	})
}

var tooPrecise = &Problem{"scale", message.New("cell.too_precise")}

func parseDateTime(p *Parser, text []byte) *Problem {
	m, wrong := p.readMoment(text)
	if wrong != nil {
		return wrong
	}
	if m, wrong = p.fitRange(m); wrong != nil {
		return wrong
	}
	if m.hasOffset {
		p.Clocks |= WithOffset
	} else {
		if p.Value.Open == 0 {
			p.Clocks |= WallClock
		}
		if m.offset, wrong = p.offsetOfWallClock(m.seconds); wrong != nil {
			if p.ClockChange == "" {
				return wrong
			}
			m.offset, m.hasOffset = p.offsetAtChange(m.seconds), true
			p.Value.Repairs |= RepairClock
		}
	}
	if m.nanos%1000 != 0 {
		if !p.Round {
			return tooPrecise
		}
		p.Value.Repairs |= RepairRound
	}
	p.Value.SetInt((m.seconds-int64(m.offset))*1e6 + int64(m.nanos+500)/1000)
	p.Value.Plain = len(text) == len(time.DateTime) && isoDate(text) && text[10] == ' ' && text[13] == ':' && text[16] == ':' &&
		!m.hasOffset && p.Value.Open == 0 && p.Format == "" && string(text[11:13]) != "24"
	return nil
}
