package main

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// A new SeaweedFS stores no content for 15 seconds, so the stories that need none come first.
func TestDropsOnEachKindOfServer(t *testing.T) {
	t.Parallel()
	for kind, stories := range map[string][]func(*place){
		"local":    {(*place).movesWhatIsCompleteAndPublished, (*place).goesByDates},
		"ftp":      {(*place).movesWhatIsCompleteAndPublished, (*place).resumesAndFetchesOnce, (*place).goesByDates, (*place).refusesAWrongPassword},
		"ftps":     {(*place).deletesWhatIsPublished, (*place).verifiesTheCertificate},
		"implicit": {(*place).followsAGrowingFile},
		"sftp":     {(*place).movesWhatIsCompleteAndPublished, (*place).resumesAndFetchesOnce, (*place).goesByDates, (*place).checksTheHostKey},
		"s3":       {(*place).refusesAWrongPassword, (*place).listsPastAThousandKeys, (*place).movesWhatIsCompleteAndPublished, (*place).resumesAndFetchesOnce, (*place).goesByDates},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			shared := newPlace(t, kind)
			for _, story := range stories {
				own := *shared
				if shared.url != nil {
					own.url = new(*shared.url)
				}
				story(&own)
			}
		})
	}
}

func (p *place) movesWhatIsCompleteAndPublished() {
	u := p.operator(`files: "$in/**/*.csv", marker: "{stem}.ctl", control: "{stem}.ctl", after: move, move_to: "$done"`, "key: id\nload: merge")
	u.does("run").has(outcomes).says("no file matches")
	p.put("in/east/流水 1.csv", sums+"1,1.50\n")
	p.put("in/east/流水 1.ctl", "rows=1\namount=1.5\n")
	p.put("in/cut.csv", sums+"2,1\n")
	p.put("in/cut.ctl", "rows=2\n")
	p.put("in/unmarked.csv", sums+"4,1\n")
	u.exits(exitFailed, "run").has("status", "held", "published").says("cut.ctl states 2", "unmarked.csv waits")
	p.holds("in", "cut.csv", "cut.ctl", "unmarked.csv")

	p.put("in/cut.csv", sums+"2,1\n3,1\n")
	p.put("in/cut.ctl", "rows=2\n")
	p.put("in/east/流水 1.csv", sums+"5,1\n")
	p.put("in/east/流水 1.ctl", "rows=1\n")
	u.does("run").has(outcomes, "published 3")
	u.sees(everyID, "id", "1", "2", "3", "5")
	p.holds("in", "unmarked.csv")
	p.holds("done", "cut.csv", "cut.ctl", "east/流水 1.2.csv", "east/流水 1.2.ctl", "east/流水 1.csv", "east/流水 1.ctl")
}

func (p *place) goesByDates() {
	u := p.operator(`files: "$days/{yyyymmdd}{revision}/{branch}.dat", marker: "{branch}_{yyyymmdd}.ok", control: "{branch}.ctl", after: move, move_to: "$taken"`, "key: id\nload: sync")
	deliver := func(folder, branch, rows, count string) {
		p.put("days/"+folder+"/"+branch+".dat", sums+rows)
		p.put("days/"+folder+"/"+branch+".ctl", "rows="+count)
		p.put("days/"+folder+"/"+branch+"_"+folder[:8]+".ok", "")
	}
	deliver("20240301", "hz", "1,1\n", "1")
	deliver("20240302", "hz", "2,1\n", "1")
	deliver("20240302", "nb", "3,1\n", "1")
	deliver("20240302_R1", "nb", "4,1\n", "2")
	p.put("days/20240303/hz.dat", sums)
	u.exits(exitFailed, "run").has("status", "held", "published", "published").says("hz_20240303.ok", "nb.ctl states 2", "passed over")
	u.sees(everyID, "id", "2", "3")
	p.holds("taken", "20240302/hz.ctl", "20240302/hz.dat", "20240302/hz_20240302.ok", "20240302/nb.ctl", "20240302/nb.dat", "20240302/nb_20240302.ok")
}

func (p *place) deletesWhatIsPublished() {
	p.put("in/a.csv", sums+"1,1\n")
	p.put("in/wrong.csv", "other,names\n1,1\n")
	u := p.operator(`files: in/*, after: delete`, "")
	u.does("connections", "test").has("status", "ok")
	u.exits(exitFailed, "run").has("status", "published", "failed")
	p.holds("in", "wrong.csv")
	u.does("doctor").says("the connection's folder has")
}

func (p *place) followsAGrowingFile() {
	u := p.operator("files: today.csv, grows: true", "")
	p.put("today.csv", sums+"1,1\n2,")
	u.does("run").has(outcomes, "published 1")
	p.put("today.csv", sums+"1,1\n2,1\n3,1\n")
	u.does("run").has(outcomes, "published 2")
	u.sees(everyID, "id", "1", "2", "3")
}

// The file is several times what SFTP has in flight, all of which a break may lose.
func (p *place) resumesAndFetchesOnce() {
	var text strings.Builder
	text.WriteString("id,amount,note\n")
	for id := range 1000 {
		fmt.Fprintf(&text, "%d,1,%010000d\n", id, id)
	}
	p.put("big/a.csv", text.String())
	size, line := int64(text.Len()), p.overLine()
	u := p.operator("files: big/*.csv", "")
	line.budget.Store(size * 7 / 10)
	u.exits(exitFailed, "run").has(outcomes).says("download partner:big/a.csv")
	line.budget.Store(size * 7 / 10)
	u.does("run").has(outcomes, "published 1000")
	u.sees("SELECT sum(id) AS ids FROM f", "ids", "499500")
	if left, _ := os.ReadDir(filepath.Join(u.Dir, ".decant/downloads/f")); len(left) > 0 {
		p.t.Errorf("the download stays after its load: %v", left)
	}
	line.budget.Store(size / 10)
	u.does("run").has(outcomes).says("loaded already")

	p.put("big/b.csv", text.String())
	line.budget.Store(size * 3 / 2)
	u.does("run").has(outcomes).says("skipped partner:big/b.csv", "the same content")
}

func (p *place) listsPastAThousandKeys() {
	for i := range 1001 {
		p.put(fmt.Sprintf("many/%04d.txt", i), "")
	}
	p.put("many/last.csv", sums+"1,1\n")
	p.operator("files: many/*.csv", "").does("run").has(outcomes, "published 1")
}

func (p *place) refusesAWrongPassword() {
	p.url.User = url.UserPassword(p.url.User.Username(), "wrong-secret")
	u := p.operator("files: in/*.csv", "")
	for _, command := range [][]string{{"run"}, {"connections", "test"}, {"doctor"}} {
		u.exits(exitFailed, command...).hides("wrong-secret", "no file matches")
	}
}

func (p *place) verifiesTheCertificate() {
	p.keys = ""
	p.operator("files: in/*.csv", "").exits(exitFailed, "run").says("unknown authority")
}

func (p *place) checksTheHostKey() {
	identity, _, _ := strings.Cut(p.keys, ",")
	client, err := os.ReadFile(filepath.Join(p.dir, "../client.pub"))
	must(p.t, err)
	another, _, _, _, err := ssh.ParseAuthorizedKey(client)
	must(p.t, err)
	u := p.operator("files: in/*.csv", "")
	u.Write(files{"right": knownhosts.Line([]string{p.url.Host}, p.hostKey), "wrong": knownhosts.Line([]string{p.url.Host}, another)})
	for keys, refusal := range map[string]string{
		"":                     "not known: it shows the ssh-ed25519 key " + ssh.FingerprintSHA256(p.hostKey),
		"known_hosts: wrong":   "not the one on record",
		"known_hosts: missing": "missing: no such file",
		"host_key: '" + ssh.FingerprintSHA256(another) + "'": "not the one on record",
	} {
		p.keys = identity + ", " + keys
		u.Write(p.connection())
		u.exits(exitFailed, "run").says(refusal)
	}
	p.keys = identity + ", known_hosts: right"
	u.Write(p.connection())
	u.does("connections", "test").has("status", "ok")
}
