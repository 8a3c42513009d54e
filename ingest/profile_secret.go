package ingest

import (
	"bytes"
	"regexp"

	"github.com/decant-etl/decant/internal/project"
)

// secrets are the kinds of sensitive value, each known by its column's name or by its looks.
var secrets = []struct {
	mask         project.MaskKind
	label, looks *regexp.Regexp
}{
	{project.MaskNationalID, regexp.MustCompile(`身份证|证件号|id ?card|national ?id|passport|\bssn\b`), regexp.MustCompile(`^\d{6}(19|20)\d\d[01]\d[0-3]\d{4}[\dXx]$`)},
	{project.MaskCard, regexp.MustCompile(`卡号|card ?(no|num|number)?$|^pan$`), regexp.MustCompile(`^[3-6]\d{3}( ?\d{4}){3}( ?\d{1,3})?$`)},
	{project.MaskPhone, regexp.MustCompile(`(手机|电话)(号|号码)?$|(phone|mobile|\btel) ?(no|number)?$`), regexp.MustCompile(`^(\+86[ -]?)?1[3-9]\d[ -]?\d{4}[ -]?\d{4}$`)},
	{project.MaskEmail, regexp.MustCompile(`邮箱$|e ?mail( address)?$`), regexp.MustCompile(`^[^@\s]+@[^@\s]+\.\w+$`)},
	{project.MaskName, regexp.MustCompile(`姓名|户名|客户名称|持卡人|联系人$|(customer|holder|contact|full|first|last) ?name|surname`), nil},
}

// secretCounter counts, for each of secrets, the values that look like one.
type secretCounter struct {
	seen   int64
	counts map[project.MaskKind]int64
}

// secretSample is how many values of a column are looked at.
const secretSample = 10_000

func (s *secretCounter) add(text []byte) {
	if s.seen == secretSample {
		return
	}
	s.seen++
	if s.counts == nil {
		s.counts = map[project.MaskKind]int64{}
	}
	for _, secret := range secrets {
		if secret.looks != nil && secret.looks.Match(text) && (secret.mask != project.MaskCard || luhn(text)) {
			s.counts[secret.mask]++
		}
	}
}

func (s *secretCounter) mask(label string) project.MaskKind {
	for _, secret := range secrets {
		if 2*s.counts[secret.mask] > s.seen || secret.label.MatchString(labelWords(label)) {
			return secret.mask
		}
	}
	return ""
}

// MaskFor is the mask that a column's name calls for, if any.
func MaskFor(name string) project.MaskKind { return new(secretCounter).mask(name) }

// luhn tells a card number from another long one, by its check digit.
func luhn(text []byte) bool {
	sum := 0
	digits := bytes.ReplaceAll(text, []byte(" "), nil)
	for i, b := range digits {
		digit := int(b-'0') << ((len(digits) - 1 - i) % 2)
		sum += digit/10 + digit%10
	}
	return sum%10 == 0
}
