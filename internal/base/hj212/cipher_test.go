package hj212

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/emmansun/gmsm/sm4"
)

const (
	keyA, keyB = "KeyOfDeviceA0001", "KeyOfDeviceB0002"
	header2025 = "QN=1;ST=32;CN=2011;PW=a_secret;MN=M1;Flag=9;CP=&&"
)

func keysOf(device string, secrets ...string) Keys {
	keys := Keys{}
	for _, secret := range secrets {
		keys.Add(device, secret)
	}
	return keys
}

func encryptedWith(crc CRC, key, head, data string) string {
	frame := []byte(framed(head+data+"&&", crc))
	block, _ := sm4.NewCipher([]byte(key))
	for part := range slices.Chunk(frame[headLength+len(head):][:len(data)/16*16], 16) {
		block.Encrypt(part, part)
	}
	return string(frame)
}

func encrypted(key, head, data string) string { return encryptedWith(Standard, key, head, data) }

// The key, the ciphertext and the CRC are those of examples 3 and 4 in annex A.2 of HJ 212-2025.
func TestTheStandardsExampleIsOpened(t *testing.T) {
	blocks, _ := hex.DecodeString("E43E159ACFAB242CB53155FB8B9281A1A242577ABFAED881BE88B72D69FC55ED1A80119FAAC8B3CD33D285CC76F57F2C" +
		"A7F88B9573C6647E0F07E24609BD6B63EB20C5B9784F28E71D2F4994FF61D9E13B391A1D2A454B65388D5D9435DBF021" +
		"528C7BF9755EF16518710C0CAC0ADEF9C5156CD0A5A17674AC0ED2ABC40023E9EF70128554B82438E91ADCE98A0D03A4")
	for _, data := range [][]byte{blocks, spelt(blocks)} {
		frame := fmt.Sprintf("##0234QN=20240520210700000;ST=31;CN=2051;PW=123456;MN=010000A8900016F000169DC0;Flag=9;CP=&&%sg=N&&B541", data)
		if tokens := tokensOf(t, strings.NewReader(frame+"\r\n")); !slices.Equal(tokens, []string{frame}) {
			t.Errorf("tokens = %q", tokens)
		}
		for _, key := range []string{strings.Repeat("0", 16), strings.Repeat("30", 16)} {
			segment, err := Open([]byte(frame), keysOf(AnyDevice, key), Standard)
			if err != nil || !bytes.Contains(segment, []byte("&&DataTime=20240520210600;a01011-Min=1.35,")) || !bytes.HasSuffix(segment, []byte("a01014-Flag=N&&")) {
				t.Errorf("got %q and %v", segment, err)
			}
		}
	}
}

// So many packets have each byte in their ciphertext, and a wrong key that the CRC lets through.
func TestOnlyItsKeyOpensAPacketAndItsRejectKeepsIt(t *testing.T) {
	right, wrong := keysOf("M1", keyB, keyA), keysOf("M1", keyB)
	var frames []string
	for i := range 1000 {
		data, crc := fmt.Sprintf("DataTime=%04d0305100000;a-Rtd=%d;a-Info=%s", i, i, strings.Repeat("停", i%23+i/999*2000)), CRCs[i%2]
		frame := []byte(encryptedWith(crc, keyA, header2025, data))
		frames = append(frames, string(frame))
		if segment, err := Open(frame, right, crc); string(segment) != header2025+data+"&&" {
			t.Fatalf("packet %d gives %q and %v", i, segment, err)
		}
		if _, err := Open(frame, wrong, crc); !errors.Is(err, ErrKeyWrong) {
			t.Fatalf("packet %d with a wrong key: %v", i, err)
		}
		if _, err := Open(frame, keysOf("M2", keyA), crc); !errors.Is(err, ErrKeyMissing) {
			t.Fatalf("packet %d with no key: %v", i, err)
		}
		kept := tokensOf(t, bytes.NewReader(Redact(frame, CRCs...)))[i%2]
		if segment, err := Open([]byte(kept), right, crc); string(segment) != strings.Replace(header2025, "a_secret", "******", 1)+data+"&&" {
			t.Fatalf("packet %d is kept as %q, which gives %q and %v", i, kept, segment, err)
		}
	}
	if got := tokensOf(t, strings.NewReader(strings.Join(frames, "\r\n"))); !slices.Equal(got, frames) {
		t.Errorf("%d frames are cut into %d", len(frames), len(got))
	}
	if got := tokensOf(t, iotest.OneByteReader(strings.NewReader(strings.Join(frames[:50], "")))); !slices.Equal(got, frames[:50]) {
		t.Errorf("byte by byte, 50 frames are cut into %d", len(got))
	}
}

func TestPacketsOf2025ThatAreClearOrBroken(t *testing.T) {
	const data = "DataTime=20240305100000;a-Rtd=1;b-Rtd=2"
	keys, good := keysOf("M1", keyA), encrypted(keyA, header2025, data)
	for _, plain := range []string{data, "a-Rtd=1", "a-Info=设备停止运行"} {
		if _, err := Open([]byte(framed(header2025+plain+"&&", Standard)), keys, Standard); err != nil {
			t.Errorf("%s: %v", plain, err)
		}
	}
	if _, err := Open([]byte(strings.Replace(good, "=2&&", "=3&&", 1)), keys, Standard); !strings.Contains(fmt.Sprint(err), "CRC is wrong") {
		t.Errorf("a changed value gives %v", err)
	}
	for _, broken := range []string{good[:70], "##9999" + good[6:], "##0060" + good[6:]} {
		if got := tokensOf(t, strings.NewReader(broken+good)); len(got) < 2 || got[len(got)-1] != good {
			t.Errorf("tokens = %q", got)
		}
	}
}

func TestNoPartOfANewKeyIsKept(t *testing.T) {
	const data = "SKCreateTime=20240601085857223;NewSK=NewKey0000_TAIL!"
	head := strings.Replace(header2025, "2011", "1014", 1)
	sealed := encrypted(keyA, head, data)
	for _, frame := range []string{sealed, sealed[:len(sealed)-3], framed(head+data+"&&", Standard)} {
		if kept := string(Redact([]byte(frame), Standard)); strings.Contains(kept, "TAIL") || !strings.Contains(kept, "MN=M1") {
			t.Errorf("kept as %q", kept)
		}
	}
}
