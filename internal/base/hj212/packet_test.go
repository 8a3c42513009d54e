package hj212

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

const header = "ST=32;CN=2011;PW=secret;MN=M1;"

func framed(segment string, crc CRC) string {
	return fmt.Sprintf("##%04d%s%04X", len(segment), segment, crc.Of([]byte(segment)))
}

func upload(data string) string { return framed(header+"CP=&&"+data+"&&", Standard) }

func TestCheckValues(t *testing.T) {
	for crc, want := range map[CRC]uint16{Standard: 0x2F80, Modbus: 0x4B37} {
		if got := crc.Of([]byte("123456789")); got != want {
			t.Errorf("the %s CRC is %04X, want %04X", crc, got, want)
		}
	}
}

// verdict gives the readings of a frame, or its error.
func verdict(frame string) string {
	segment, err := Open([]byte(frame), nil, Standard)
	if err != nil {
		return err.Error()
	}
	p, err := Parse(segment)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s", p.Samples)
}

func TestVerdicts(t *testing.T) {
	good, chinese := upload("a-Rtd=1"), upload("a-Info=停")
	for frame, want := range map[string]string{
		good: "[{[] [{a [{Rtd 1}]}]}]",
		good[:len(good)-4] + strings.ToLower(good[len(good)-4:]): "{Rtd 1}",
		upload(""): "[{[] []}]",
		upload("a-Rtd=1;b-1-Rtd=;a-Flag=N,a-Rtd=1;DataTime=5;"): "[{[{DataTime 5}] [{a [{Rtd 1} {Flag N}]} {b-1 [{Rtd }]}]}]",
		upload("DataTime=5;a-Avg=1;DataTime=6;a-Avg=2"):         "[{[{DataTime 5}] [{a [{Avg 1}]}]} {[{DataTime 6}] [{a [{Avg 2}]}]}]",
		upload("a-Info=" + strings.Repeat("x", 9000)):           "{Info xx",
		chinese: "{Info 停}",
		fmt.Sprintf("##%04d%s", utf8.RuneCountInString(chinese)-10, chinese[6:]): "{Info 停}",
		strings.Replace(good, "=1", "=2", 1):                                     "CRC is wrong",
		strings.Replace(good, "=1", "=10", 1):                                    "length of 44, and has 45",
		good[:len(good)-1]:                                                       "does not end",
		good[1:]:                                                                 "does not start",
		framed(header+"CP=&&&&", Modbus):                                         "modbus CRC",
		framed(header+"CP=&&", Standard):                                         "no data area",
		framed("CN=2011;CP=&&&&", Standard):                                      "lacks MN",
		framed(header+"MN=M2;CP=&&&&", Standard):                                 `header has two values for one "MN"`,
		upload("a-Rtd=1,a-Rtd=2"):                                                `two values for one "Rtd"`,
		upload("a-Rtd=1,5"):                                                      "not NAME=VALUE",
		upload("-Rtd=1"):                                                         "not FACTOR-KIND",
	} {
		if got := verdict(frame); !strings.Contains(got, want) || strings.Contains(got, "secret") {
			t.Errorf("%.90s gives %.90s, want %s", frame, got, want)
		}
	}
}

func TestModbusIsTakenOnlyOnRequest(t *testing.T) {
	frame := []byte(framed(header+"CP=&&&&", Modbus))
	if _, err := Open(frame, nil, Standard); err == nil || !strings.Contains(err.Error(), "modbus CRC") {
		t.Errorf("error = %v", err)
	}
	if _, err := Open(frame, nil, Standard, Modbus); err != nil {
		t.Error(err)
	}
}

func tokensOf(t *testing.T, stream io.Reader) (tokens []string) {
	scanner := bufio.NewScanner(stream)
	for scanner.Split(Split); scanner.Scan(); {
		tokens = append(tokens, scanner.Text())
	}
	if err := scanner.Err(); err != nil {
		t.Fatal(err)
	}
	return tokens
}

func TestABrokenFrameCostsOnlyItself(t *testing.T) {
	good, noise := upload("a-Rtd=1"), strings.Repeat("x", maxFrame)
	want := []string{good, good, "noise", good[:20], good, "##9999" + good[6:], good, "##0001" + good[6:], noise, "x", good}
	stream := good + good + "\r\n\r\nnoise\r" + strings.Join(want[3:], "")
	stream = strings.Replace(stream, noise, "\n"+noise, 1)
	if got := tokensOf(t, strings.NewReader(stream)); !slices.Equal(got, want) {
		t.Errorf("tokens = %.70q", got)
	}
}

func TestAWholeFrameIsGivenWithoutWaitingForMore(t *testing.T) {
	good := upload("a-Rtd=1")
	if _, token, _ := Split([]byte(good), false); string(token) != good {
		t.Errorf("token = %q", token)
	}
}

// FuzzStream demands that no byte is lost, that reads may be cut anywhere, and that no password is kept.
func FuzzStream(f *testing.F) {
	f.Add(upload("DataTime=1;a-Rtd=1,a-Flag=N") + "\r\n##00" + upload("") + " x ")
	f.Add(encrypted(keyA, header2025, "DataTime=20240305100000;a-Rtd=1") + "\r\n##0090" + header2025 + "\r\n" + upload(""))
	f.Add("##0002&&0000##0#")
	f.Fuzz(func(t *testing.T, stream string) {
		tokens := tokensOf(t, strings.NewReader(stream))
		if bytewise := tokensOf(t, iotest.OneByteReader(strings.NewReader(stream))); !slices.Equal(tokens, bytewise) {
			t.Fatalf("whole: %q\nbyte by byte: %q", tokens, bytewise)
		}
		spaceless := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "").Replace
		if spaceless(strings.Join(tokens, "")) != spaceless(stream) {
			t.Fatalf("tokens = %q", tokens)
		}
		for _, token := range tokens {
			verdict(token)
			verdict(upload(token)) // the fuzzer seldom finds a CRC by itself
			if kept := Redact([]byte(token)); !utf8.Valid(kept) || bytes.Count(kept, []byte("PW=")) != bytes.Count(kept, []byte("PW=******")) {
				t.Fatalf("%q is kept as %q", token, kept)
			}
		}
	})
}
