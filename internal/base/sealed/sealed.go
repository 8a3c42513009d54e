// Package sealed stores files that hold clear values: compressed with zstd, and encrypted with age.
package sealed

import (
	"bufio"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"runtime"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"

	"github.com/decant-etl/decant/internal/base/durable"
	"github.com/decant-etl/decant/internal/base/message"
)

// workFactor is scrypt's. The key is random and no person's password, so slowing guesses gains nothing.
const workFactor = 1

// Write makes a file of all that write gives. The file appears only when it is whole and on disk.
func Write(path string, key []byte, write func(io.Writer) error) error {
	recipient, err := age.NewScryptRecipient(hex.EncodeToString(key))
	if err != nil {
		return err
	}
	recipient.SetWorkFactor(workFactor)
	return durable.Replace(path, func(to io.Writer) error { return seal(to, recipient, write) })
}

func seal(to io.Writer, recipient age.Recipient, write func(io.Writer) error) error {
	encrypted, err := age.Encrypt(to, recipient)
	if err != nil {
		return err
	}
	compressed, err := zstd.NewWriter(encrypted, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}
	return errors.Join(write(compressed), compressed.Close(), encrypted.Close())
}

// Open reads a file that Write made. A file that was cut or altered gives an error.
func Open(path string, key []byte) (io.ReadCloser, error) {
	identity, err := age.NewScryptIdentity(hex.EncodeToString(key))
	if err != nil {
		return nil, err
	}
	identity.SetMaxWorkFactor(workFactor) // or a file from elsewhere could ask for gigabytes
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := unseal(file, identity)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{content, file}, nil
}

func unseal(from io.Reader, identity age.Identity) (io.Reader, error) {
	content, err := age.Decrypt(from, identity)
	if err != nil {
		return nil, err
	}
	// zstd would take a cut before its first byte for an empty file.
	compressed := bufio.NewReader(content)
	if _, err := compressed.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// With one decoder there is no goroutine to end, so nothing needs closing.
	return zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1))
}

// Seal passes on all that write gives, under a person's passphrase.
func Seal(to io.Writer, passphrase string, write func(io.Writer) error) error {
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return err
	}
	return seal(to, recipient, func(to io.Writer) error {
		runtime.GC() // or the heap may grow to twice what scrypt needed
		return write(to)
	})
}

// Unseal reads what Seal wrote. A stream that was cut or altered gives an error.
func Unseal(from io.Reader, passphrase string) (io.Reader, error) {
	identity, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return nil, err
	}
	content, err := unseal(from, identity)
	runtime.GC()
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, message.Error("file.wrong_passphrase")
	}
	return content, err
}
