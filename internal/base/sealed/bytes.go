package sealed

import (
	"bytes"
	"encoding/hex"
	"io"

	"filippo.io/age"
)

// Bytes is Write for content that is kept elsewhere than in a file.
func Bytes(key, content []byte) ([]byte, error) {
	recipient, err := age.NewScryptRecipient(hex.EncodeToString(key))
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(workFactor)
	var out bytes.Buffer
	err = seal(&out, recipient, func(to io.Writer) error {
		_, err := to.Write(content)
		return err
	})
	return out.Bytes(), err
}

// OpenBytes reads what Bytes gave.
func OpenBytes(key, sealed []byte) ([]byte, error) {
	identity, err := age.NewScryptIdentity(hex.EncodeToString(key))
	if err != nil {
		return nil, err
	}
	identity.SetMaxWorkFactor(workFactor)
	content, err := unseal(bytes.NewReader(sealed), identity)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(content)
}
