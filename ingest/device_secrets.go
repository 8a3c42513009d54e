package ingest

import (
	"os"
	"regexp"
	"strings"
	"unicode"

	"github.com/decant-etl/decant/internal/base/hj212"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// DevicePasswords reads the feed's file of them, by MN. It is nil for a feed that checks none.
func DevicePasswords(p *project.Project, feed *project.Feed) (map[string]string, error) {
	if feed.Source.Passwords == "" {
		return nil, nil
	}
	passwords := map[string]string{}
	return passwords, eachDevice(p, feed.At("source.passwords"), feed.Source.Passwords, func(device, password string) *message.Message {
		if password == "" || passwords[device] != "" {
			return message.New("stream.passwords_invalid")
		}
		passwords[device] = password
		return nil
	})
}

// DeviceKeys reads the feed's file of SM4 keys, if it has one.
func DeviceKeys(p *project.Project, feed *project.Feed) (hj212.Keys, error) {
	if feed.Source.DeviceKeys == "" {
		return nil, nil
	}
	keys := hj212.Keys{}
	return keys, eachDevice(p, feed.At("source.device_keys"), feed.Source.DeviceKeys, func(device, key string) *message.Message {
		if !keys.Add(device, key) {
			return message.New("hj212.keys_invalid")
		}
		return nil
	})
}

var lineEnd = regexp.MustCompile(`\r\n?|\n`)

// eachDevice visits the lines of a file with an MN and a secret on each. The secret is empty in a line of another form. No error quotes the file.
func eachDevice(p *project.Project, named project.Position, file string, visit func(device, secret string) *message.Message) error {
	text, err := os.ReadFile(p.Path(file))
	if err != nil {
		return &project.Error{At: named, Cause: err}
	}
	for i, line := range lineEnd.Split(strings.TrimPrefix(string(text), "\uFEFF"), -1) {
		words := strings.FieldsFunc(line, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		if len(words) != 2 {
			words = []string{words[0], ""}
		}
		if fault := visit(words[0], words[1]); fault != nil {
			return &project.Error{At: project.Position{File: file, Line: i + 1}, Cause: fault}
		}
	}
	return nil
}
