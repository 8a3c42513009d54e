package export

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/width"
)

// Respelled tells whether a spreadsheet could have saved a cell of a CSV file as another text, though nobody touched it.
// It does so with what it takes for a number, a date, a time or a truth value. It never puts a space in front.
func Respelled(written, saved string) bool {
	if written == saved {
		return false
	}
	written = strings.TrimSpace(width.Fold.String(written))
	truth := (saved == "TRUE" || saved == "FALSE") && strings.EqualFold(written, saved)
	return truth || sameNumber(written, saved) || sameMoment(written, saved)
}

// Shortened tells whether a cell that is Respelled has lost digits to an exponent, or its seconds.
func Shortened(written, saved string) bool {
	return strings.Contains(saved, "E+") || seconds.MatchString(written) && strings.Count(saved, ":") == 1
}

var (
	seconds = regexp.MustCompile(`:\d\d:(0[1-9]|[1-5]\d)`)
	// numeral has groups for the signs before the digits, the digits, the exponent and a percent sign.
	numeral = regexp.MustCompile(`^([-+(\p{Sc}]*)([\d.,]+)([eE][-+]?\d{1,3})?(%?)[) \p{Sc}]*$`)
	// byMark has the digits of a number by its decimal mark.
	byMark = map[string]*regexp.Regexp{
		".": regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?$`),
		",": regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?$`),
	}
	ungrouped = map[string]*strings.Replacer{".": strings.NewReplacer(",", ""), ",": strings.NewReplacer(".", "", ",", ".")}
)

// readings are the numbers that a text is under either decimal mark.
func readings(text string) (numbers []decimal.Decimal) {
	parts := numeral.FindStringSubmatch(text)
	if parts == nil {
		return nil
	}
	for mark, digits := range byMark {
		number, err := decimal.NewFromString(ungrouped[mark].Replace(parts[2]) + parts[3])
		if err != nil || !digits.MatchString(parts[2]) {
			continue
		}
		if strings.ContainsAny(parts[1], "-(") {
			number = number.Neg()
		}
		numbers = append(numbers, number.Shift(-2*int32(len(parts[4]))))
	}
	return numbers
}

// A spreadsheet keeps 15 digits of a number, and its general format writes no fewer than 9 characters of them.
const keptDigits, shownCharacters = 15, 9

func sameNumber(written, saved string) bool {
	mayBeRounded := strings.Contains(saved, "E") || len(saved) >= shownCharacters
	for _, was := range readings(written) {
		for _, is := range readings(saved) {
			lastPlace := max(is.Exponent(), was.Exponent()+int32(was.NumDigits())-keptDigits)
			fewerDigits := is.Exponent() > was.Exponent() || lastPlace > was.Exponent() && is.Shift(-lastPlace).IsInteger()
			if was.Equal(is) || mayBeRounded && fewerDigits && was.Sub(is).Abs().LessThan(decimal.New(1, lastPlace)) {
				return true
			}
		}
	}
	return false
}

const monthName = `(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?`

var (
	months     = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	momentPart = regexp.MustCompile(`\d+|` + monthName)
	moment     = regexp.MustCompile(`^(\d|` + monthName + `)(\d|` + monthName + `|[-/.,: t年月日时分秒]|[ap]m|[上下]午)*$`)
	afternoon  = regexp.MustCompile(`pm|下午`)
	hour       = regexp.MustCompile(`\d+[:时]`)
	digit      = regexp.MustCompile(`\d`)
)

// momentParts lists the numbers of what looks like a date or a time, without centuries and zeros.
func momentParts(text string) (parts []int) {
	text = strings.ToLower(text)
	found, hourAt := momentPart.FindAllStringSubmatchIndex(text, -1), hour.FindStringIndex(text)
	if len(found) < 2 || !moment.MatchString(text) {
		return nil
	}
	for _, at := range found {
		number, _ := strconv.Atoi(text[at[0]:at[1]])
		if at[2] >= 0 {
			number = slices.Index(months, text[at[2]:at[3]]) + 1
		} else if hourAt != nil && hourAt[0] == at[0] && number < 12 && afternoon.MatchString(text) {
			number += 12
		} else if number >= 1900 && number < 2100 {
			number %= 100
		}
		if number != 0 {
			parts = append(parts, number)
		}
	}
	return parts
}

// sameMoment allows for another layout, for parts that are dropped, such as seconds, and for those that are filled in, such as a year.
func sameMoment(written, saved string) bool {
	fewer, more := momentParts(written), momentParts(saved)
	if len(fewer) == 0 || len(more) == 0 || readings(saved) != nil || digit.ReplaceAllString(written, "0") == digit.ReplaceAllString(saved, "0") {
		return false
	}
	if len(fewer) > len(more) {
		fewer, more = more, fewer
	}
	for _, part := range fewer {
		at := slices.Index(more, part)
		if at < 0 {
			return false
		}
		more = slices.Delete(more, at, at+1)
	}
	return true
}
