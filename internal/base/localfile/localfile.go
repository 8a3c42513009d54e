// Package localfile reads the files of this machine by their paths.
package localfile

import (
	"errors"
	"io"
	"os"
)

// Exists tells whether a file or a folder can be found.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Copy writes a file's content.
func Copy(to io.Writer, path string) error {
	from, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, from.Close())
}
