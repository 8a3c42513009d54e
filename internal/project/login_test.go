package project

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestASlipInLoginIsRefusedWithItsCause(t *testing.T) {
	const sound = `name: p
approval: undo
connections: {dc: {url: 'ldaps://dc.example'}}
login:
  ldap:
    connection: dc
    bind_dn: cn=decant,dc=bank
    base_dn: dc=bank
    groups:
      - {group: "cn=west,dc=bank", roles: analyst, scope: {district: west}}
`
	for _, c := range [][3]string{
		{"", "", ""},
		{"district: west", "district: 江南，东湖", "counts as one value"},
		{"scope: {district: west}", "scope: {}", "`scope` is empty"},
		{"scope: {district: west}", "scope: ", "`scope` is empty"},
		{"scope: {district: west}", "feeds: []", "`feeds` is empty"},
		{"district: west", "district: ", "needs values"},
		{"scope:", "scopes:", "scopes"},
		{"analyst", "analist", "analist"},
		{`"cn=west,dc=bank"`, "west", "not a distinguished name"},
		{"cn=west,dc=bank", "cn=west,dc=other", "does not lie below"},
		{"connection: dc", "connection: ad", `"ad"`},
		{"    base_dn", "    user_filter: objectClass=person\n    base_dn", "not an LDAP filter"},
		{"login:\n", "login:\n  recheck: 1h\n", "twice as long"},
		{"approval: undo", "notify: [{connection: dc, to: li@bank.example}]", "needs `from`"},
		{"approval: undo", "approval: true", "kind of approval"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, File), []byte(strings.Replace(sound, c[0], c[1], 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := Load(dir)
		if err == nil && len(p.Warnings) > 1 { // one is of the column, since there is no feed
			err = errors.New(strings.Join(p.Warnings, "\n"))
		}
		if c[2] == "" && (err != nil || len(p.Warnings) != 1 || !p.NeedsApproval(ApproveUndo)) || c[2] != "" && (err == nil || !strings.Contains(err.Error(), c[2])) {
			t.Errorf("with %q: %v, want %q", c[1], err, c[2])
		}
	}
}
