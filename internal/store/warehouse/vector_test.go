package warehouse

import (
	"slices"
	"strings"
	"testing"

	"github.com/decant-etl/decant/internal/base/coltype"
	"github.com/decant-etl/decant/internal/project"
)

func TestAVectorGivesBackWhatItTook(t *testing.T) {
	long := strings.Repeat("x", 200) // its length takes two bytes
	vectors := Vectors([]project.Field{{Type: coltype.String}, {Type: coltype.Int}})
	texts, numbers := vectors[0], vectors[1]
	texts.Append([]byte("forgotten"), true)
	texts.Reset()
	texts.Append([]byte(long), false)
	texts.Append([]byte("ignored"), true)
	texts.AppendTexts([]byte("-ab"), []uint32{1, 1, 3})
	texts.AppendPicked([]byte("abc"), []uint32{0, 1, 3}, []int32{1, 0})
	numbers.Append(nil, true)
	numbers.AppendNumbers([]byte("1111111122222222"))
	numbers.AppendPicked([]byte("3333333344444444"), nil, []int32{1})
	for i, want := range [][]string{{long, "null", "", "ab", "bc", "a"}, {"null", "11111111", "22222222", "44444444"}} {
		var got []string
		for value, null := range vectors[i].All() {
			if null {
				value = []byte("null")
			}
			got = append(got, string(value))
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
