package ingest

import (
	"regexp"
	"strconv"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/base/message"
)

// roundedNumber is how a spreadsheet saves a number of 11 digits or more. The groups are its fraction, sign and exponent.
var roundedNumber = regexp.MustCompile(`^[1-9](?:[.,](\d+))?[eE](\+?)([1-9]\d)$`)

var (
	unannouncedNull = &coltype.Problem{Rule: "type", Message: message.New("cell.null_mark")}
	rounded         = &coltype.Problem{Rule: "rounded", Message: message.New("cell.rounded_number")}
)

// zeroLost is how a spreadsheet saves October 2020 as text, once it has taken 2020.10 for a number.
var zeroLost = &coltype.Problem{Rule: "ambiguous", Message: message.New("cell.zero_lost")}

// restoreZeros completes a date whose format ends in padded digits after a point.
func (c *column) restoreZeros(text []byte) ([]byte, *coltype.Problem) {
	if _, bare := c.parser.AlreadyBare(text); !bare {
		return text, nil
	}
	date, sure := withLostZeros(text, c.afterPoint)
	if !sure {
		return text, zeroLost
	}
	return date, nil
}

// mayBeDamaged spares most cells a closer look.
func mayBeDamaged(text []byte) bool {
	n := len(text)
	return n == 2 && text[0] == '\\' || n >= 5 && (text[n-3] == '+' || text[n-3]|' ' == 'e' && (text[1] == '.' || text[1] == ','))
}

// damage finds what a file's writer has left in place of a value, though it would read as one.
func (c *column) damage(text []byte) *coltype.Problem {
	if c.stored {
		return nil
	} else if c.refusesNullMark && string(text) == nullMark {
		return unannouncedNull
	}
	parts := roundedNumber.FindSubmatch(text)
	if !c.refusesRounded || parts == nil {
		return nil
	}
	// Programs write exact amounts such as 1.5E11, with no plus.
	exponent, _ := strconv.Atoi(string(parts[3]))
	if c.Type.Exact() && (len(parts[1]) >= exponent || c.Type.Sized() && len(parts[2]) == 0) {
		return nil
	}
	return rounded
}
