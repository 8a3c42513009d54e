package database

import "testing"

func TestAColumnWithASensitiveNameIsDeclaredMasked(t *testing.T) {
	for _, c := range []struct{ name, given, want string }{
		{"id_card", "char(18)", "string, mask: national_id"}, {"mobile", "bigint", "string, mask: phone"}, {"customer_name", "text", "string, mask: name"},
		{"has_phone", "tinyint(1)", "int"}, {"by_email", "char(1)", "string"}, {"paid_by_card", "decimal(12,2)", "decimal, scale: 2"}, {"town", "text", "string"},
	} {
		got := mySQL.column(c.name, c.given).Declared(func(string) bool { return false }).Declaration()
		if want := "{name: " + c.name + ", type: " + c.want + "}"; got != want {
			t.Errorf("%s %s is declared as %s, want %s", c.name, c.given, got, want)
		}
	}
}
