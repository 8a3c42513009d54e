// Package sealed stores files that hold clear values: compressed with zstd, and encrypted with age.
package sealed

import (
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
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
	partial, err := os.OpenFile(path+".partial", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	if err := errors.Join(seal(partial, recipient, write), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Rename(partial.Name(), path); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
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
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	content, err := age.Decrypt(file, identity)
	if err == nil {
		// With one decoder there is no goroutine to end, so closing the file is enough.
		content, err = zstd.NewReader(content, zstd.WithDecoderConcurrency(1))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{content, file}, nil
}
