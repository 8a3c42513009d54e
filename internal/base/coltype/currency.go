package coltype

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/currency"

	"github.com/decant-etl/decant/internal/base/message"
)

// currencyMark matches a sign, a code or a word for a currency.
const currencyMark = `(?:(?:US|HK|NT|CN|JP|A|C|R|S)?\p{Sc}|[A-Z]{3}|人民币|[美欧日港]?元|港币|英镑|円)`

// markedCurrencies has those that a mark may stand for, the usual one first.
var markedCurrencies = map[string][]string{
	"$": {"USD"}, "US$": {"USD"}, "HK$": {"HKD"}, "NT$": {"TWD"}, "A$": {"AUD"}, "C$": {"CAD"}, "R$": {"BRL"}, "S$": {"SGD"},
	"¥": {"CNY"}, "CN¥": {"CNY"}, "JP¥": {"JPY"}, "€": {"EUR"}, "£": {"GBP"}, "RMB": {"CNY"}, "元": {"CNY", "HKD", "TWD", "MOP"},
	"人民币": {"CNY"}, "美元": {"USD"}, "欧元": {"EUR"}, "日元": {"JPY"}, "円": {"JPY"}, "港元": {"HKD"}, "港币": {"HKD"}, "英镑": {"GBP"},
	"CNY": {"CNY"}, "USD": {"USD"}, "EUR": {"EUR"}, "GBP": {"GBP"}, "HKD": {"HKD"}, "JPY": {"JPY"},
}

var currencyMarks = regexp.MustCompile(currencyMark)

// CurrencyCode gives the code of ISO 4217 for what a person has typed, if there is one.
func CurrencyCode(typed string) (string, bool) {
	unit, err := currency.ParseISO(strings.Replace(strings.ToUpper(typed), "RMB", "CNY", 1))
	return unit.String(), err == nil
}

// takeMark checks a currency's mark against the column's currency, or else notes which it names.
// A rarer code counts only where it is declared, since many are also words or units.
func (p *Parser) takeMark(mark string) *Problem {
	named, known := markedCurrencies[mark]
	switch {
	case mark == p.Currency || slices.Contains(named, p.Currency):
		return nil
	case p.Currency != "" && mark == fmt.Sprint(currency.NarrowSymbol(currency.MustParseISO(p.Currency))):
		return nil
	case !known && len(mark) == 3 && mark[0] < utf8.RuneSelf && mark[2] < utf8.RuneSelf:
		if _, isCode := CurrencyCode(mark); !isCode || p.Currency == "" {
			return notNumber
		}
	case !known:
		named = []string{mark}
	}
	if p.Currency != "" {
		return &Problem{"currency", message.New("cell.other_currency", "currency", p.Currency)}
	}
	if !slices.Contains(p.Currencies, named[0]) {
		p.Currencies = append(p.Currencies, named[0])
	}
	return nil
}
