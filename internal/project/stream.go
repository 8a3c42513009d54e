package project

import (
	"cmp"
	"net"
	"strconv"
	"time"
)

// StreamSource is the part of a Source whose records come as messages. Only Topic changes what a row becomes.
type StreamSource struct {
	// Topic is of the broker that Connection names.
	Topic string `yaml:"topic" json:",omitempty"`
	// Listen is the address at which devices connect to send HJ 212.
	Listen string `yaml:"listen" json:"-"`
	// Push takes records by HTTP.
	Push bool `yaml:"push" json:"-"`

	// Every is how often `serve` loads the source. It is 0 for one that waits for `run` or a job.
	Every Span `yaml:"every" json:"-"`
	// CutAt is the size at which a batch is cut before its time.
	CutAt    ByteSize `yaml:"cut_at" json:"-"`
	MaxSpool ByteSize `yaml:"max_spool" json:"-"`

	// Passwords is a file with a device's MN and its password on each line.
	Passwords      string `yaml:"passwords" json:"-"`
	MaxConnections int    `yaml:"max_connections" json:"-"`
	MaxIdle        Span   `yaml:"max_idle" json:"-"`
}

const defaultCutAt = 32 << 20

// Live tells whether the source is a stream, which no tolerance holds.
func (s *StreamSource) Live() bool { return s.Topic != "" || s.Listen != "" || s.Push }

func (f *Feed) checkStream() {
	d, s := f.document, &f.Source
	if s.Every != 0 && s.Every < Span(time.Second) {
		d.fail("source.every", "stream.every_too_short")
	}
	if s.Listen == "" && (s.Passwords != "" || s.MaxConnections != 0 || s.MaxIdle != 0) {
		d.fail("source", "stream.needs_listen")
	}
	if !s.Live() {
		return
	}
	if f.Dictionary || f.Load.Whole() || f.KeepInput {
		d.fail("source", "stream.loaded_whole")
	}
	s.Every, s.CutAt, s.MaxSpool = cmp.Or(s.Every, Span(5*time.Second)), cmp.Or(s.CutAt, defaultCutAt), cmp.Or(s.MaxSpool, 2<<30)
	if s.Listen == "" {
		return
	}
	if s.Format = cmp.Or(s.Format, "hj212"); s.Format != "hj212" {
		d.fail("source.format", "stream.listen_format")
	}
	s.MaxConnections, s.MaxIdle = cmp.Or(max(0, s.MaxConnections), 4096), cmp.Or(s.MaxIdle, Span(2*time.Hour))
	var ok bool
	if s.Listen, ok = ListenAddress(s.Listen); !ok {
		d.fail("source.listen", "stream.listen_invalid")
	}
}

// ListenAddress is PORT, :PORT or HOST:PORT as an address, which is on loopback unless it names a host.
func ListenAddress(text string) (string, bool) {
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		port = text
	}
	_, err = strconv.ParseUint(port, 10, 16)
	return net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port), err == nil
}
