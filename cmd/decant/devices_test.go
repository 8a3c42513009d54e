package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emmansun/gmsm/sm4"

	"github.com/decant-etl/decant/internal/base/hj212"
)

func water(source string) string {
	return "source: {every: 1s, " + source + `}
columns:
  - {name: device, from: MN, type: string}
  - {name: at, from: DataTime, type: datetime}
  - {name: factor, type: string}
  - {name: value, from: Rtd, type: int}
key: [device, at, factor]
time: at
`
}

// upload is a packet of one device at so many seconds into a day.
func upload(device, password string, second, flag int, factors string) string {
	return fmt.Sprintf("QN=2024030500000%d000;ST=32;CN=2011;PW=%s;MN=%s;Flag=%d;CP=&&DataTime=2024030500000%[1]d;%[5]s&&", second, password, device, flag, factors)
}

func framed(segment string) string { return string(hj212.Frame([]byte(segment), hj212.Standard)) }

type device struct {
	net.Conn
	t       *testing.T
	replies *bufio.Reader
}

func connect(t *testing.T, address string) *device {
	t.Helper()
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", address)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	return &device{conn, t, bufio.NewReader(conn)}
}

func (d *device) sends(pieces ...string) {
	d.t.Helper()
	for _, piece := range pieces {
		if _, err := io.WriteString(d, piece); err != nil {
			d.t.Fatal(err)
		}
		time.Sleep(5 * time.Millisecond) // so that TCP does not join them again
	}
}

func (d *device) gets(want string) {
	d.t.Helper()
	if got, err := d.replies.ReadString('\n'); got != want {
		d.t.Fatalf("the reply is %q (%v), want %q", got, err, want)
	}
}

func acknowledgement(device, password string, second int) string {
	return fmt.Sprintf("QN=2024030500000%d000;ST=91;CN=9014;PW=%s;MN=%s;Flag=4;CP=&&&&", second, password, device)
}

func TestDevicesAreHeardHoweverTheirPacketsArrive(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{
		"feeds/water.yaml": water("listen: 0, passwords: passwords.txt, crc: [standard, modbus]") + "max_rejects: 1\nderive: [{name: part, type: int, sql: 'intDiv(100, value)'}]",
		"passwords.txt":    "# MN and password\r\nA  pass_a\r\nB,pass_b\r\n",
	})
	s := u.serves()
	d := connect(t, s.logs(`feed=water address=(127.0.0.1:\d+)`))
	first := framed(upload("A", "pass_a", 1, 5, "w1-Rtd=1"))
	d.sends(first[:3], first[3:40], first[40:])
	d.gets(framed(acknowledgement("A", "pass_a", 1)))

	var long []string
	for i := range 100 {
		long = append(long, fmt.Sprintf("x%05d-Rtd=5", i))
	}
	part := func(number int, factors string) string {
		return framed(strings.Replace(upload("A", "pass_a", 2, 7, factors), "CP=", fmt.Sprintf("PNUM=2;PNO=%d;CP=", number), 1))
	}
	d.sends(strings.Replace(first, "Rtd=1", "Rtd=7", 1) + framed(upload("A", "pass_b", 3, 5, "w1-Rtd=3")) + framed(upload("C", "pass_a", 3, 5, "w1-Rtd=3")) +
		framed("ST=32;CN=2011;PW=pass_b;MN=B;CP=&&DataTime=20240305000009;011-Rtd=9&&") + part(1, "w1-Rtd=2;w2-Rtd=0") + part(2, strings.Join(long, ";")) + first +
		string(hj212.Frame([]byte(upload("B", "pass_b", 4, 5, "w1-Rtd=4")), hj212.Modbus)))
	for _, second := range []int{2, 2, 1} {
		d.gets(framed(acknowledgement("A", "pass_a", second)))
	}
	d.gets(string(hj212.Frame([]byte(acknowledgement("B", "pass_b", 4)), hj212.Modbus)))

	u.comesToSee("SELECT device, count() AS n, sum(value) AS total FROM water GROUP BY device ORDER BY device", "device n total", "A 102 503", "B 2 13")
	u.does("rejects", "list").has("class problems.0.rule", "malformed format", "malformed format", "malformed format", "invalid expression", "duplicate key").
		says("CRC is wrong", "password is wrong", "127.0.0.1").hides("pass_a", "pass_b")
	s.logs("alert: 4 of .* rows were rejected")
}

// encrypted frames a packet as HJ 212-2025 has it.
func encrypted(t *testing.T, key, segment string) string {
	t.Helper()
	block, err := sm4.NewCipher([]byte(key))
	must(t, err)
	frame := []byte(framed(segment))
	for data := frame[bytes.Index(frame, []byte("&&"))+2 : bytes.LastIndex(frame, []byte("&&"))]; len(data) >= sm4.BlockSize; data = data[sm4.BlockSize:] {
		block.Encrypt(data, data)
	}
	return string(frame)
}

func TestEncryptedPacketsAreReadAndOutliveAMissingKey(t *testing.T) {
	t.Parallel()
	const keyA, keyB, keyC = "KeyOfDeviceA0001", "KeyOfDeviceB0002", "KeyOfDeviceC0003"
	u := newOperator(t, files{
		"feeds/water.yaml": water("listen: 0, passwords: passwords.txt, device_keys: keys.txt"),
		"passwords.txt":    "* pass_1",
		"keys.txt":         "A " + keyA + "\r\nB " + keyA,
	})
	s := u.serves()
	d := connect(t, s.logs(`feed=water address=(127.0.0.1:\d+)`))
	first := encrypted(t, keyA, upload("A", "pass_1", 1, 9, "w1-Rtd=1;w2-Rtd=2"))
	d.sends(encrypted(t, keyB, upload("B", "pass_1", 2, 9, "w1-Rtd=20"))+encrypted(t, keyC, upload("C", "pass_1", 3, 9, "w1-Rtd=300"))+
		encrypted(t, keyC, upload("C", "pass_2", 4, 9, "w1-Rtd=4000"))+first[:90], first[90:], framed(upload("D", "pass_1", 5, 1, "w1-Rtd=5")))
	d.gets(framed("QN=20240305000001000;ST=91;CN=9014;PW=pass_1;MN=A;Flag=8;CP=&&&&"))
	d.gets(framed("ST=91;CN=9014;CP=&&QN=20240305000005000;CN=2011&&"))
	const totals = "SELECT device, sum(value) AS total FROM water GROUP BY device ORDER BY device"
	u.comesToSee(totals, "device total", "A 3", "D 5")
	s.stop()
	u.does("rejects", "list").says("has no key", "keys in `device_keys` opens it", "password is wrong").hides("KeyOf", "pass_")

	// These are the manual's steps.
	u.does("rejects", "export", "water", "--out", "fix.csv")
	exported, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(u.read("fix.csv"), "\uFEFF"))).ReadAll()
	must(t, err)
	var saved []string
	for _, row := range exported {
		if strings.Contains(strings.Join(row, ""), "device_keys") {
			saved = append(saved, row[slices.Index(exported[0], "_raw")])
		}
	}
	u.Write(files{"keys.txt": fmt.Sprintf("B %x\nB %s\rC %s", keyA, keyB, keyC), "late.hj212": strings.Join(saved, "\n")})
	u.does("load", "water", filepath.Join(u.Dir, "late.hj212")).has("loaded", "2")
	u.comesToSee(totals, "device total", "A 3", "B 20", "C 300", "D 5")

	u.Write(files{"keys.txt": "A " + keyA + "\nB " + keyB + "x"})
	u.exits(exitUsage, "validate").says("keys.txt:2", "16 characters").hides("KeyOf")
}

func TestConnectionsHaveLimits(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/water.yaml": water("listen: 0, max_connections: 1, max_idle: 1s")})
	address := u.serves().logs(`feed=water address=(\S+)`)
	idle, next := connect(t, address), connect(t, address)
	next.sends(framed(upload("A", "p", 1, 5, "w1-Rtd=1")))
	next.gets(framed(acknowledgement("A", "p", 1)))
	_ = idle.SetDeadline(time.Now().Add(100 * time.Millisecond))
	if _, err := idle.replies.ReadByte(); err != io.EOF {
		t.Errorf("the second device was heard while the first had its place: %v", err)
	}
	next.sends(strings.Repeat("GET / HTTP/1.1\r\n", 150))
	if _, err := next.replies.ReadByte(); err == nil || os.IsTimeout(err) {
		t.Errorf("a sender of nonsense keeps its connection: %v", err)
	}
	u.comesToSee("SELECT count() AS n FROM water", "n", "1")
	eventually(t, "a hundred lines are rejects", func() bool { return len(u.does("rejects", "list").rows("id")) == 100 })
}

func TestADamagedSpoolIsExplainedAndKept(t *testing.T) {
	t.Parallel()
	u := newOperator(t, files{"feeds/water.yaml": water("listen: 0")})
	s := u.servesOn(outOfReach(t))
	d := connect(t, s.logs(`feed=water address=(\S+)`))
	d.sends(framed(upload("A", "p", 1, 5, "w1-Rtd=1")))
	d.gets(framed(acknowledgement("A", "p", 1)))
	s.logs("cannot open the stores")
	s.stop()
	segments, _ := filepath.Glob(filepath.Join(u.Dir, ".decant/spool/water/*.sealed"))
	name := strings.TrimPrefix(segments[0], u.Dir)
	u.Write(files{strings.Replace(name, ".sealed", ".open", 1): u.read(name) + "\x40\x00\x00\x00half a frame"})
	u.Remove(name)
	u.does("run").has("loaded rejected", "1 1")
	u.does("run").has("id")
	u.does("rejects", "list").says("last 16 bytes cannot be read")
	if _, err := os.Stat(segments[0] + ".damaged"); err != nil {
		t.Error(err)
	}
}

func TestEachAcknowledgedReadingSurvivesKillsOnce(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	s := siteOf(t, files{"feeds/water.yaml": water("listen: " + address)})
	var acknowledged [20]atomic.Int64
	ctx, stop := context.WithCancel(t.Context())
	var devices sync.WaitGroup
	for i := range acknowledged {
		devices.Go(func() {
			sender := &hj212.Sender{Address: address, MN: fmt.Sprintf("D%02d", i), Password: "p"}
			defer sender.Close()
			for n := int64(1); sender.Upload(ctx, time.Unix(1_700_000_000+n, 0).UTC(), fmt.Sprintf("w1-Rtd=%d;w2-Rtd=1", n)) == nil; n++ {
				acknowledged[i].Store(n)
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	hears := func() {
		before := acknowledged[0].Load()
		eventually(t, "more readings are acknowledged", func() bool { return acknowledged[0].Load() > before+5 })
	}
	for _, moment := range []string{"true", begun, "EXISTS (SELECT FROM batches WHERE status = 'published')", begun, "ClickHouse", "PostgreSQL"} {
		server := s.start("serve", "--listen", "0")
		hears()
		if moment == "ClickHouse" || moment == "PostgreSQL" {
			s.await(begun)
			s.killStore(moment)
			hears()
		} else {
			s.await(moment)
		}
		server.kill()
	}
	stop()
	devices.Wait()
	s.start("run").ends(exitDone)
	rows := s.start("sql", "SELECT max(value) AS last, count() = 2 * last AND uniqExact(at, factor) = count() AS whole FROM water GROUP BY device ORDER BY device").
		ends(exitDone).rows("last whole")
	for i := range acknowledged {
		// A packet may be on disk whose reply was never sent.
		if n := acknowledged[i].Load(); len(rows) != len(acknowledged) || rows[i] != fmt.Sprint(n, " 1") && rows[i] != fmt.Sprint(n+1, " 1") {
			t.Fatalf("device %d had %d packets acknowledged, and DW has %q", i, n, rows)
		}
	}
	s.start("doctor").ends(exitDone)
}
