package notify

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
)

var unsafeInName = regexp.MustCompile(`[^\pL\pN_-]+`)

// longestPart lets several parts fit into a file system's 255 bytes.
const longestPart = 72

// FileName joins users' texts into a name that every system takes. A text that had to change gets a part of its hash,
// so that two organisations never share a file.
func FileName(parts ...string) string {
	var safe []string
	for _, part := range parts {
		clean := unsafeInName.ReplaceAllString(part, "_")
		if clean = strings.ToValidUTF8(clean[:min(len(clean), longestPart)], ""); clean != part {
			clean = fmt.Sprintf("%s~%.4x", clean, sha256.Sum256([]byte(part)))
		}
		if part != "" {
			safe = append(safe, clean)
		}
	}
	return strings.Join(safe, "_")
}
