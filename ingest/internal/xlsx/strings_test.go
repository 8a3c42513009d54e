package xlsx

import "testing"

func TestEscapedCharactersAreReadOnce(t *testing.T) {
	for stored, want := range map[string]string{"a_x000D__x000A_b": "a\r\nb", "_xD83D__xDE00_": "😀", "_x005F_x000D_": "_x000D_", "size_x12_": "size_x12_"} {
		if got := unescape([]byte(stored)); string(got) != want {
			t.Errorf("%s: got %q, want %q", stored, got, want)
		}
	}
}
