package database

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"
	"golang.org/x/text/encoding/simplifiedchinese"
)

// Oracle's numbers for ZHS16GBK and ZHS32GB18030.
const (
	oracleGBK     = 852
	oracleGB18030 = 854
)

// dialOracle connects a second time to a database in a Chinese character set, since the driver takes a converter only beforehand.
// It has none for GB18030, and its own for GBK puts ? in the place of what it does not know.
func dialOracle(ctx context.Context, db *DB) (err error) {
	db.handle.SetMaxIdleConns(0)
	if db.conn, err = db.handle.Conn(ctx); err != nil && strings.Contains(err.Error(), fmt.Sprintf("use charset with id: %d ", oracleGB18030)) {
		_ = db.socket.Close()
		return db.redial(ctx, newGB18030())
	} else if err != nil {
		return err
	}
	charset, err := db.value(ctx, "SELECT value FROM nls_database_parameters WHERE parameter = 'NLS_CHARACTERSET'")
	if err != nil || charset != "ZHS16GBK" {
		return err
	}
	_ = db.conn.Close()
	return db.redial(ctx, converters.NewStringConverter(oracleGBK))
}

func (db *DB) redial(ctx context.Context, charset converters.IStringConverter) (err error) {
	exact := exactCharset{charset}
	goora.SetStringConverter(db.handle, exact, nil)
	db.canSend = exact.has
	db.conn, err = db.handle.Conn(ctx)
	return err
}

// exactCharset takes a text only if that converts back to the same bytes.
type exactCharset struct{ converters.IStringConverter }

// Decode gives any other as invalid UTF-8, for which its row is rejected. The reject then shows the bytes in hex.
func (c exactCharset) Decode(stored []byte) string {
	if text := c.IStringConverter.Decode(stored); bytes.Equal(c.Encode(text), stored) {
		return text
	}
	return fmt.Sprintf("\xff%X", stored)
}

func (c exactCharset) has(text string) bool { return c.Decode(c.Encode(text)) == text }

func (c exactCharset) Clone() converters.IStringConverter { return c }

// gb18030 leaves its failures for exactCharset to find. Package simplifiedchinese lacks the user-defined characters,
// in which banks keep the rare ones of people's names. Those are the same in GBK, for which the driver has them.
type gb18030 struct{ gbk converters.IStringConverter }

func newGB18030() gb18030 { return gb18030{converters.NewStringConverter(oracleGBK)} }

func userDefined(r rune) bool { return 0xE000 <= r && r <= 0xE765 }

func (c gb18030) Encode(text string) (stored []byte) {
	for {
		at := strings.IndexFunc(text, userDefined)
		if at < 0 {
			at = len(text)
		}
		usual, _ := simplifiedchinese.GB18030.NewEncoder().String(text[:at])
		if stored = append(stored, usual...); at == len(text) {
			return stored
		}
		_, size := utf8.DecodeRuneInString(text[at:])
		stored, text = append(stored, c.gbk.Encode(text[at:at+size])...), text[at+size:]
	}
}

func (c gb18030) Decode(stored []byte) string {
	var text []byte
	start, decoder := 0, simplifiedchinese.GB18030.NewDecoder()
	// Each half of a character of four bytes is passed as one of two, and ends in a digit.
	for at := 0; at+1 < len(stored); at++ {
		if stored[at] < utf8.RuneSelf {
			continue
		}
		lead, trail := stored[at], stored[at+1]
		if trail > 0xA0 && (0xAA <= lead && lead <= 0xAF || lead >= 0xF8) || '9' < trail && trail <= 0xA0 && 0xA1 <= lead && lead <= 0xA7 {
			usual, _ := decoder.Bytes(stored[start:at])
			text, start = append(append(text, usual...), c.gbk.Decode(stored[at:at+2])...), at+2
		}
		at++
	}
	usual, _ := decoder.Bytes(stored[start:])
	return string(append(text, usual...))
}

func (gb18030) GetLangID() int { return oracleGB18030 }

func (c gb18030) Clone() converters.IStringConverter { return c }
