package usersql

import (
	"regexp"
	"slices"
	"strings"
)

var (
	castName   = regexp.MustCompile(`^(?:(?i:_?CAST)|accurateCast(?:OrNull|OrDefault)?)$`)
	wordOrText = regexp.MustCompile("^[\\pL_'\"`]")
	// beforeOperand matches what may stand before an operand, and is no part of it.
	beforeOperand = regexp.MustCompile(`^(?i:|[-+*/%,=<>|?]|AND|OR|NOT|BETWEEN|CASE|WHEN|THEN|ELSE|SELECT|DISTINCT|WITH|FROM|TO|ON|(?:PRE)?WHERE|BY|HAVING|QUALIFY)$`)
)

// conversion is a call or a cast, which may give a day or a time.
type conversion struct {
	// whole has all its terms.
	whole terms
	// A call has a function, and a cast the name of a type.
	function, typeName string
	// value is what it converts, and rest has a call's further arguments. Both share their terms with the whole.
	value terms
	rest  []terms
}

// conversionAt reads the call or the cast that some terms end in. It also gets the token that follows them.
func conversionAt(all terms, next string) (c conversion, ok bool) {
	last := len(all) - 1
	if c, ok := castByColons(all); ok {
		return c, next != "("
	} else if _, ok := all[last:].literal(); ok && last > 0 { // DATE '2024-03-05'
		return conversion{whole: all[last-1:], typeName: all.token(last - 1), value: all[last:]}, beforeOperand.MatchString(all.token(last - 2))
	} else if last == 0 || all.token(last) != "(" || len(all[last].inner) == 0 {
		return c, false
	}
	inner := all[last].inner
	arguments := inner.arguments()
	c = conversion{whole: all[last-1:], value: arguments[0]}
	switch {
	case !castName.MatchString(all.token(last - 1)):
		c.function, c.rest = all.token(last-1), arguments[1:]
	case len(arguments) > 1:
		c.typeName = strings.NewReplacer(`\'`, "'", "''", "'").Replace(strings.TrimSuffix(strings.TrimPrefix(arguments[1].String(), "'"), "'"))
	default:
		for at, t := range slices.Backward(inner) {
			if strings.EqualFold(t.token, "AS") {
				c.value, c.typeName = inner[:at], inner[at+1:].String()
				break
			}
		}
	}
	return c, len(c.value) > 0
}

// castByColons reads OPERAND::TYPE. It is not ok if the operand's start is in doubt.
func castByColons(all terms) (c conversion, ok bool) {
	typeAt := len(all) - 1
	if all.token(typeAt) == "(" {
		typeAt--
	}
	if all.token(typeAt-1)+all.token(typeAt-2) != "::" {
		return c, false
	}
	first := all.operandEndingAt(typeAt - 3)
	if first < 0 || !beforeOperand.MatchString(all.token(first-1)) {
		return c, false
	}
	return conversion{whole: all[first:], typeName: all[typeAt:].String(), value: all[first : typeAt-2]}, true
}

// operandEndingAt finds the start of a name, a text, a call or a CASE, with the subscripts and casts that follow it. It gives -1 for anything else.
func (all terms) operandEndingAt(at int) int {
	for cases := 0; at >= 0; at-- {
		token, before := strings.ToUpper(all.token(at)), all.token(at-1)
		if token == "END" && before != "." && !beforeOperand.MatchString(before) { // else it is a column's name
			cases++
		} else if token == "CASE" && cases > 0 {
			cases--
		}
		switch isBracket := token == "(" || token == "["; {
		case cases > 0, isBracket && !beforeOperand.MatchString(before):
		case before == ".":
			at--
		case before+all.token(at-2) == "::":
			at -= 2
		case isBracket || wordOrText.MatchString(token):
			return at
		default:
			return -1
		}
	}
	return -1
}

// setValue puts other SQL in the place of the value, and so changes the whole.
func (c conversion) setValue(sql string) {
	space := c.value[0].space
	clear(c.value)
	c.value[0] = term{space: space, token: sql}
}
