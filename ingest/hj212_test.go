package ingest

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/decant-etl/decant/internal/base/hj212"
)

const packetFeed = `
columns:
  - {name: mn, type: string}
  - {name: at, from: DataTime, type: datetime}
  - {name: factor, type: string}
  - {name: rtd, type: decimal, scale: 2}
  - {name: avg, type: decimal, scale: 2}
  - {name: flag, type: string}
`

func packetWith(crc hj212.CRC, data string) string {
	segment := "ST=32;CN=2011;PW=secret;MN=M1;Flag=5;CP=&&" + data + "&&"
	return string(hj212.Frame([]byte(segment), crc))
}

func packet(data string) string { return packetWith(hj212.Standard, data) }

var (
	cleanPackets  = packet("DataTime=20240305100000;011-Rtd=1.5,011-Flag=N;B01-Rtd=2") + packet("DataTime=20240305100100000;011-Rtd=3")
	cleanReadings = []string{"M1|2024-03-05T10:00:00+01:00|011|1.5|null|N", "M1|2024-03-05T10:00:00+01:00|B01|2|null|null", "M1|2024-03-05T10:01:00+01:00|011|3|null|null"}
)

func TestPacketsGiveARecordForEachFactor(t *testing.T) {
	each(t, map[string]string{
		"clean":           cleanPackets,
		"lone CR":         strings.ReplaceAll(cleanPackets, "\n", ""),
		"no line ends":    strings.ReplaceAll(cleanPackets, "\r\n", ""),
		"byte order mark": "\ufeff" + cleanPackets,
		"log":             strings.ReplaceAll(cleanPackets, "##", "10:00:01 recv "+"##"),
		"gzip":            gzipped(cleanPackets),
	}, func(t *testing.T, content string) {
		read(t, packetFeed+"source: {format: hj212}", "a.txt", content).gives(cleanReadings...)
	})
	read(t, packetFeed, "a.hj212", packet("RtdInterval=30")+cleanPackets).gives(cleanReadings...).notes(`left out: 1, with CN "2011"`)
	read(t, strings.Replace(packetFeed, "rtd", "rtdd", 1), "a.hj212", cleanPackets).fails(`lacks "rtdd"`, `"Rtd"`)
	read(t, "columns: [{name: PW, type: string}]", "a.hj212", cleanPackets).fails(`lacks "PW"`)
}

func TestABadPacketIsOneMalformedRecord(t *testing.T) {
	each(t, map[string]string{
		"wrong CRC": strings.Replace(packet("a-Rtd=1;b-Rtd=1"), "=1", "=7", 1),
		"cut":       packet("a-Rtd=1")[:45],
		"not UTF-8": packet("a-Rtd=\xff"),
		"modbus":    packetWith(hj212.Modbus, "a-Rtd=1"),
	}, func(t *testing.T, bad string) {
		r := read(t, packetFeed, "a.hj212", "\r\n\n\r"+bad+cleanPackets).gives(append([]string{"line 4 format"}, cleanReadings...)...)
		if raw := r.rows[0].received[RawKey]; r.rows[0].values[0] != "M1" || !strings.Contains(raw, "PW=******;MN=M1") {
			t.Errorf("the device is %q, and the raw text %q", r.rows[0].values[0], raw)
		}
	})
	read(t, packetFeed, "a.hj212", cleanPackets[:len(cleanPackets)-4]).fails("cut", "line 2")
}

func TestLineEndsInCiphertextDoNotCutAPacket(t *testing.T) {
	sealed := string(hj212.Frame([]byte("CN=2011;PW=secret;MN=M1;Flag=9;CP=&&\x81\n\xfe\r\n##0123\x00\x90\x91\x92\x93=1&&"), hj212.Standard))
	r := read(t, packetFeed, "a.hj212", sealed+sealed+cleanPackets).gives(append([]string{"line 1 format", "line 4 format"}, cleanReadings...)...)
	if raw := r.rows[0].received[RawKey]; !strings.Contains(raw, "PW=******;MN=M1;Flag=9;CP=&&{0x81,0x0A,0xFE,") {
		t.Errorf("the raw text is %q", raw)
	}
	read(t, packetFeed, "a.hj212", sealed).gives("line 1 format")
}

func TestPacketsFollowTheFeedsCRCAndEncoding(t *testing.T) {
	file := packetWith(hj212.Modbus, encoded(simplifiedchinese.GBK, "a-Flag=停")) + packet("b-Flag=N")
	read(t, packetFeed+"source: {crc: modbus, encoding: gbk}", "a.hj212", file).gives("M1|null|a|null|null|停", "line 2 format")
	read(t, packetFeed+"source: {crc: [standard, modbus], encoding: gbk}", "a.hj212", file).gives("M1|null|a|null|null|停", "M1|null|b|null|null|N")
}

func TestPacketsKeepTheirLinesAcrossReads(t *testing.T) {
	var file strings.Builder
	for i := range 3000 {
		file.WriteString(packet(fmt.Sprintf("%d-Rtd=1", i)) + strings.Repeat(" ", i%7) + "\r\n")
	}
	r := read(t, packetFeed, "a.hj212", file.String()+strings.Repeat("\r\n", 100_000)+packet("103000-Rtd=1"))
	for i, row := range r.rows[:3000] {
		if row.values[2] != fmt.Sprint(i) || row.line != uint64(2*i+1) {
			t.Fatalf("packet %d is %q at line %d", i, row, row.line)
		}
	}
	if last := r.rows[len(r.rows)-1]; r.Err != nil || last.line != 106_001 {
		t.Errorf("the last packet is at line %d, error %v", last.line, r.Err)
	}
}

func FuzzPackets(f *testing.F) {
	fuzzFile(f, packetFeed, "a.hj212", func(text string) string { return packet(text) + text }, "DataTime=20240305100000;a-Rtd=1,a-rtd=2", cleanPackets)
}
