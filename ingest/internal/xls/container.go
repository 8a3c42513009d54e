package xls

import (
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/richardlehane/mscfb"

	"github.com/decant-etl/decant/ingest/internal/sheet"
	"github.com/decant-etl/decant/internal/base/message"
)

const magicContainer = "\xd0\xcf\x11\xe0"

var (
	errPassword = message.Error("xls.password")
	errTooOld   = message.Error("xls.too_old")
)

// Starts tells whether a file's first bytes are those of a binary workbook of any age, or of its container.
func Starts(head string) bool {
	for _, magic := range []string{magicContainer, "\x09\x00\x04\x00", "\x09\x02\x06\x00", "\x09\x04\x06\x00", "\x09\x08\x08\x00", "\x09\x08\x10\x00"} {
		if strings.HasPrefix(head, magic) {
			return true
		}
	}
	return false
}

// maxDirectoryBytes bounds the container's directory, which the library keeps in memory.
const maxDirectoryBytes = 256 << 10

// rationed fails once so many bytes have been read.
type rationed struct {
	io.ReaderAt
	left int64
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, message.Error("xls.directory_too_large")
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// unwrap copies the workbook's stream out of its container, in which each seek would start from the top.
func unwrap(to io.Writer, file io.ReaderAt, size int64) (err error) {
	defer func() {
		// The library trusts some of the file's numbers.
		if cause := recover(); cause != nil {
			err = sheet.Damaged(fmt.Errorf("%v", cause))
		}
	}()
	metered := &rationed{file, maxDirectoryBytes}
	container, err := mscfb.New(metered)
	if err != nil {
		return sheet.Damaged(err)
	}
	metered.left = math.MaxInt64
	err = message.Error("xls.other_document")
	for _, entry := range container.File {
		switch name := strings.ToLower(entry.Name); {
		case len(entry.Path) > 0:
		case name == "encryptedpackage":
			return errPassword
		case name == "book":
			err = errTooOld
		case name == "workbook" && entry.Size > size:
			return sheet.Damaged(io.ErrUnexpectedEOF)
		case name == "workbook":
			if _, err := io.Copy(to, entry); err != nil {
				return sheet.Damaged(err)
			}
			return nil
		}
	}
	return err
}
