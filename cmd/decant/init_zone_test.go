package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInitWritesTheMachinesZoneAndSaysSo(t *testing.T) {
	t.Setenv("TZ", "Europe/Rome")
	sample := filepath.Join(t.TempDir(), "orders.csv")
	must(t, os.WriteFile(sample, []byte("id,amount\n1,2\n"), 0o600))
	for _, c := range []struct {
		want string
		args []string
	}{
		{"Europe/Rome", []string{"init"}}, {"Europe/Rome", []string{"init", "--from", sample}}, {"Asia/Shanghai", []string{"init", "--example", "bank"}},
	} {
		u := newOperator(t, nil)
		u.Dir = filepath.Join(u.Dir, "shop")
		u.does(c.args...).says("The time zone is " + c.want)
		if got := u.Load().Timezone; got != c.want {
			t.Errorf("%q wrote the zone %s, want %s", c.args, got, c.want)
		}
	}

	t.Setenv("TZ", "CST-8")
	u := newOperator(t, nil)
	u.Remove("decant.yaml")
	u.exits(exitUsage, "init").says("TZ=CST-8 does not name")
	if left, _ := os.ReadDir(u.Dir); len(left) > 0 {
		t.Errorf("a refused init wrote %v", left)
	}
}

func TestTheMachinesZoneIsFoundAsLinuxKeepsIt(t *testing.T) {
	// The shortest zone file: no changes, and one offset of 8 hours.
	const eightHours = "TZif\x00" + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00" +
		"\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x04" + "\x00\x00\x70\x80\x00\x00CST\x00"
	for _, c := range []struct{ tz, link, copied, timezone, want string }{
		{want: "UTC"},
		{link: "../usr/share/zoneinfo/Asia/Shanghai", timezone: "Etc/UTC", want: "Asia/Shanghai"},
		{link: "/usr/share/zoneinfo/posix/America/Sao_Paulo", want: "America/Sao_Paulo"},
		{link: "/usr/share/zoneinfo/Etc/UTC", want: "UTC"},
		{tz: ":Europe/Rome", link: "/usr/share/zoneinfo/Asia/Shanghai", want: "Europe/Rome"},
		{tz: "/usr/share/zoneinfo/Asia/Tokyo", want: "Asia/Tokyo"},
		{copied: eightHours, timezone: "Asia/Shanghai\n", want: "Asia/Shanghai"},
		{copied: eightHours, timezone: "Etc/UTC\n"},
		{copied: eightHours},
		{tz: "Local"},
	} {
		etc := t.TempDir()
		t.Setenv("TZ", c.tz)
		if c.tz == "" {
			must(t, os.Unsetenv("TZ"))
		}
		if c.link != "" {
			must(t, os.Symlink(c.link, filepath.Join(etc, "localtime")))
		} else if c.copied != "" {
			must(t, os.WriteFile(filepath.Join(etc, "localtime"), []byte(c.copied), 0o600))
		}
		must(t, os.WriteFile(filepath.Join(etc, "timezone"), []byte(c.timezone), 0o600))
		if zone, err := machineZone(etc); (err != nil) != (c.want == "") || err == nil && zone.String() != c.want {
			t.Errorf("%+q: got %v and %v", c, zone, err)
		}
	}
}
