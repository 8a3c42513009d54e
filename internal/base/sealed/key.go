package sealed

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"sync"

	"filippo.io/age"
	"github.com/klauspost/compress/zstd"
)

// Key is a random key that seals many small objects in memory, in the format of Write.
type Key []byte

// NewKey makes a key, and its form under a person's passphrase, which may be stored beside what it seals.
func NewKey(passphrase string) (key Key, wrapped []byte, err error) {
	key = make(Key, 32)
	_, _ = rand.Read(key) // it never fails
	var to bytes.Buffer
	err = Seal(&to, passphrase, func(to io.Writer) error {
		_, err := to.Write(key)
		return err
	})
	return key, to.Bytes(), err
}

// UnwrapKey gives back the key of NewKey.
func UnwrapKey(wrapped []byte, passphrase string) (Key, error) {
	content, err := Unseal(bytes.NewReader(wrapped), passphrase)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(content)
}

// Name is the same for the same content, and tells nothing of it to somebody without the key.
func (k Key) Name(content []byte) string {
	mac := hmac.New(sha256.New, k)
	mac.Write(content)
	return hex.EncodeToString(mac.Sum(nil)[:16])
}

// The options are fixed and valid, so neither can fail.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		return d
	})
)

// Seal compresses and encrypts.
func (k Key) Seal(content []byte) ([]byte, error) {
	recipient, err := age.NewScryptRecipient(hex.EncodeToString(k))
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(workFactor)
	var object bytes.Buffer
	to, err := age.Encrypt(&object, recipient)
	if err != nil {
		return nil, err
	}
	_, err = to.Write(encoder().EncodeAll(content, nil))
	err = errors.Join(err, to.Close())
	return object.Bytes(), err
}

// Open reads what Seal made. An object that was cut or altered gives an error.
func (k Key) Open(object []byte) ([]byte, error) {
	identity, err := age.NewScryptIdentity(hex.EncodeToString(k))
	if err != nil {
		return nil, err
	}
	identity.SetMaxWorkFactor(workFactor)
	from, err := age.Decrypt(bytes.NewReader(object), identity)
	if err != nil {
		return nil, err
	}
	compressed, err := io.ReadAll(from)
	if err != nil {
		return nil, err
	}
	return decoder().DecodeAll(compressed, nil)
}
