package coltype

import (
	"bytes"
	"regexp"
	"strings"
	"time"

	"github.com/decant-etl/decant/internal/base/message"
)

var (
	chineseUnits = strings.NewReplacer("年", "-", "月", "-", "日", " ", "号", " ", "时", ":", "点", ":", "分", ":", "秒", "")
	chineseHalf  = regexp.MustCompile(`(上午|下午)(.*)`)
	spacedSigns  = regexp.MustCompile(` *([-:/]) *`)
	hourAlone    = regexp.MustCompile(`^([^:]*):$`)
)

// westernise rewrites 2024年3月5日 下午3时5分 as 2024-3-5 3:5 PM.
func westernise(text string) string {
	text = strings.Join(strings.FieldsFunc(chineseUnits.Replace(text), Invisible), " ")
	text = strings.TrimSuffix(hourAlone.ReplaceAllString(spacedSigns.ReplaceAllString(text, "$1"), "$1:00"), ":")
	return strings.NewReplacer("上午", "AM", "下午", "PM").Replace(chineseHalf.ReplaceAllString(text, " $2 $1"))
}

// momentScanner walks over a date and time.
type momentScanner struct {
	text    []byte
	at      int
	century int
}

// number reads up to so many digits, and returns how many there were.
func (c *momentScanner) number(most int) (n, digits int) {
	for ; digits < most && c.at < len(c.text) && c.text[c.at]-'0' <= 9; digits, c.at = digits+1, c.at+1 {
		n = n*10 + int(c.text[c.at]-'0')
	}
	return n, digits
}

// skip passes one byte of a set.
func (c *momentScanner) skip(set string) bool {
	for i := 0; c.at < len(c.text) && i < len(set); i++ {
		if c.text[c.at] == set[i] {
			c.at++
			return true
		}
	}
	return false
}

func (c *momentScanner) skipAll(set string) {
	for c.skip(set) {
	}
}

// word passes one of these words, in any case, and returns its place among them or -1.
func (c *momentScanner) word(words ...string) int {
	for i, word := range words {
		if end := c.at + len(word); end <= len(c.text) && bytes.EqualFold(c.text[c.at:end], []byte(word)) {
			c.at = end
			return i
		}
	}
	return -1
}

func (c *momentScanner) done() bool { return c.at == len(c.text) }

func (c *momentScanner) monthName() int {
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); c.word(name, name[:min(4, len(name))], name[:3]) >= 0 {
			return int(month)
		}
	}
	return 0
}

// LooksLikeDate tells whether a text is spelt as a date, even one that is ambiguous or does not exist.
func LooksLikeDate(text []byte) bool {
	_, wrong := scanMoment(text, 0)
	return wrong != notDate
}

// scanMoment reads every spelling that can mean only one moment.
func scanMoment(text []byte, century int) (moment, *Problem) {
	if m, ok := scanUsual(text); ok {
		return m, nil
	}
	c := momentScanner{text: text, century: century}
	year, month, day, wrong := c.date()
	if wrong == notDate {
		return moment{}, wrong
	}
	var m moment
	if !c.done() {
		var clockWrong *Problem
		if m, clockWrong = c.clock(); clockWrong != nil {
			return m, clockWrong
		}
	}
	if wrong != nil {
		return m, wrong
	}
	midnight := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if month < 1 || month > 12 || day < 1 || day > 28 && midnight.Day() != day {
		return m, noSuchDate
	}
	m.seconds += midnight.Unix()
	return m, nil
}

// scanUsual is a quick way for a valid 2024-03-05 10:00:00, as most times are written.
func scanUsual(text []byte) (m moment, ok bool) {
	if len(text) != len(time.DateTime) || text[4] != '-' || text[7] != '-' || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return m, false
	}
	ok = true
	pair := func(at int) int {
		tens, ones := text[at]-'0', text[at+1]-'0'
		ok = ok && tens <= 9 && ones <= 9
		return int(tens)*10 + int(ones)
	}
	year, month, day, hour, minute, second := pair(0)*100+pair(2), pair(5), pair(8), pair(11), pair(14), pair(17)
	t := time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC)
	return moment{seconds: t.Unix()}, ok && month >= 1 && month <= 12 && day >= 1 && hour < 24 && minute < 60 && second < 60 && (day <= 28 || t.Day() == day)
}

func (c *momentScanner) date() (year, month, day int, wrong *Problem) {
	first, digits := c.number(8)
	switch {
	case digits == 8: // 20240305
		return first / 10000, first / 100 % 100, first % 100, nil
	case digits == 4 && c.skip("-/. "): // 2024-03-05, 2024-Mar-5, and 2024 03-05 from two columns
		apart := c.text[c.at-1] == ' '
		named := c.monthName()
		month = named
		if named == 0 {
			month, _ = c.number(2)
		}
		if c.skip("-/.") || apart && c.skip(" ") {
			eitherOrder := apart && named == 0 && c.text[c.at-1] != '-' && c.text[c.at-1] != ' '
			if day, digits = c.number(2); digits > 0 && eitherOrder && day <= 12 && day != month {
				return 0, 0, 0, dateAmbiguous
			} else if digits > 0 {
				return first, month, day, nil
			}
		}
	case digits == 0: // March 5, 2024
		month = c.monthName()
		c.skipAll(". -")
		day, _ = c.number(2)
		c.word("st", "nd", "rd", "th")
		c.skipAll(", -")
		if year, digits = c.number(4); month > 0 && digits == 4 {
			return year, month, day, nil
		}
	case digits <= 2:
		return c.dateAfterDayOrMonth(first)
	}
	return 0, 0, 0, notDate
}

func (c *momentScanner) dateAfterDayOrMonth(first int) (year, month, day int, wrong *Problem) {
	c.word("st", "nd", "rd", "th")
	c.skip("-/. ")
	named := c.monthName()
	second, secondDigits := 0, 0
	if named == 0 {
		second, secondDigits = c.number(2)
	}
	c.skipAll("-/., ")
	year, digits := c.number(4)
	switch {
	case named == 0 && secondDigits == 0 || digits == 0 || digits == 3 || named > 0 && digits == 1:
		return 0, 0, 0, notDate
	case named > 0 && digits == 2: // 5-Mar-24
		year, wrong = wholeYear(year, c.century)
		return year, named, first, wrong
	case named > 0:
		return year, named, first, nil
	case digits == 4 && (first > 12 || first == second):
		return year, second, first, nil
	case digits == 4 && second > 12:
		return year, first, second, nil
	}
	return 0, 0, 0, dateAmbiguous
}

var centuryAmbiguous = &Problem{"ambiguous", message.New("cell.century_ambiguous")}

// wholeYear completes a year of two digits. Oracle puts 50 to 68 in the last century, and strftime in this one.
func wholeYear(year, century int) (int, *Problem) {
	switch {
	case century != 0:
		return century + year, nil
	case year < 50:
		return 2000 + year, nil
	case year > 68:
		return 1900 + year, nil
	}
	return 0, centuryAmbiguous
}

// clock reads the time of day and the offset, up to the end of the text.
func (c *momentScanner) clock() (m moment, wrong *Problem) {
	c.skipAll(" T,")
	if rest := c.text[c.at:]; len(rest) >= len("-10.00.00") && rest[3] == '.' && rest[6] == '.' {
		c.skip("-") // DB2's 2024-03-05-10.00.00
	}
	hour, digits := c.number(2)
	marked := c.skip(":.")
	minute, minuteDigits := c.number(2)
	if digits == 0 || minuteDigits == 0 || !marked && minuteDigits < 2 {
		return m, notDate
	}
	second := 0
	if !marked || c.skip(":.") {
		if second, digits = c.number(2); marked && digits == 0 || !marked && digits == 1 {
			return m, notDate
		}
		if digits > 0 && (c.skip(".,") || !marked) {
			m.nanos, digits = c.number(9)
			m.nanos *= int(powersOfTen[9-digits])
		}
	}
	if !c.done() {
		c.skipAll(" ")
		if half := c.word("AM", "PM"); half >= 0 && hour > 12 {
			return m, noSuchDate
		} else if half >= 0 {
			hour = hour%12 + 12*half
		}
		if !c.offset(&m) {
			return m, notDate
		}
	}
	// 24:00 is the end of a day, as meters write it.
	if m.seconds = int64(hour*3600 + minute*60 + second); minute > 59 || second > 59 || m.seconds > secondsPerDay {
		return m, noSuchDate
	}
	return m, nil
}

func (c *momentScanner) offset(m *moment) bool {
	c.skipAll(" ")
	m.hasOffset = c.word("Z", "UTC", "GMT") >= 0
	if sign := c.word("+", "-"); sign >= 0 {
		hours, digits := c.number(2)
		c.skip(":")
		minutes, _ := c.number(2)
		m.hasOffset, m.offset = true, (1-2*sign)*(hours*3600+minutes*60)
		return digits > 0 && hours <= 14 && minutes <= 59 && c.done()
	}
	return c.done()
}
