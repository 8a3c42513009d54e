package branch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"github.com/decant-etl/decant/internal/store/control"
)

var (
	// bundleName has the feed, when it was packed, its number, and the SHA-256 of the file. A feed's sort in their order.
	bundleName = regexp.MustCompile(`^([\pL\pN_-]{1,50})\.(\d{17})\.(\d{1,10})\.([0-9a-f]{64})$`)
	pieceName  = regexp.MustCompile(`^(.+)\.([1-9]\d{0,6})-of-([1-9]\d{0,6})$`)
)

// packedName is a bundle's name before its SHA-256 is known.
func packedName(feed string, link control.Link) string {
	return fmt.Sprintf("%s.%017d.%d", feed, link.Packed, link.Sequence)
}

// label is what a bundle's name says. Only its content is authenticated.
type label struct{ name, feed, packed, sequence, sum string }

func labelOf(name string) (label, bool) {
	if parts := bundleName.FindStringSubmatch(name); parts != nil {
		return label{name, parts[1], parts[2], parts[3], parts[4]}, true
	}
	return label{}, false
}

// before tells whether the bundle is older than a series, which has then taken its place.
func (l label) before(series int64) bool { return l.packed < fmt.Sprintf("%017d", series) }

func bundlesIn(folder string) (bundles []label, err error) {
	names, err := namesIn(folder)
	for _, name := range names {
		if bundle, ok := labelOf(name); ok {
			bundles = append(bundles, bundle)
		}
	}
	return bundles, err
}

// piece is a stretch of a bundle, numbered from 1.
type piece struct {
	label
	number, of int
}

func (p piece) String() string { return fmt.Sprintf("%s.%d-of-%d", p.name, p.number, p.of) }

func pieceOf(name string) (p piece, ok bool) {
	if parts := pieceName.FindStringSubmatch(name); parts != nil {
		p.label, ok = labelOf(parts[1])
		p.number, _ = strconv.Atoi(parts[2]) // the pattern admits only numbers
		p.of, _ = strconv.Atoi(parts[3])
	}
	return p, ok && p.number <= p.of
}

func sumOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%x", hash.Sum(nil)), errors.Join(err, file.Close())
}
