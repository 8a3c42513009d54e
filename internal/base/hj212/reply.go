package hj212

import (
	"fmt"
	"strconv"
)

// The low bits of a header's Flag. The others hold the protocol's version.
const (
	flagReply = 1 << iota
	flagSplit
	flagVersion
)

const (
	version2005 = 0
	version2025 = 2
)

const (
	alarm2005    = "2072"
	heartbeat    = "9015"
	noticeAnswer = "9013"
	dataAnswer   = "9014"
)

// Reply is the segment that acknowledges the packet in its own version's form, or nil if it asks for none.
func (p *Packet) Reply() []byte {
	flag, _ := strconv.Atoi(string(p.Header.Get("Flag")))
	command, answer, old := string(p.Header.Get("CN")), dataAnswer, flag/flagVersion == version2005
	switch {
	case flag&flagReply == 0, command == "", command[0] == '9' && command != heartbeat:
		return nil
	case command[0] == '1', command == heartbeat, old && command == alarm2005:
		answer = noticeAnswer
	}
	switch {
	case old && answer == dataAnswer:
		return fmt.Appendf(nil, "ST=91;CN=%s;CP=&&%s&&", answer, p.Header.echo("QN", "CN", "PNO", "PNUM"))
	case old:
		return fmt.Appendf(nil, "ST=91;CN=%s;%s;CP=&&%s&&", answer, p.Header.echo("PW", "MN"), p.Header.echo("QN"))
	}
	reply := p.Header.echo("QN")
	if reply != nil {
		reply = append(reply, ';')
	}
	return fmt.Appendf(reply, "ST=91;CN=%s;PW=%s;MN=%s;Flag=%d;CP=&&&&", answer, p.Header.Get("PW"), p.Header.Get("MN"), flag&^(flagReply|flagSplit))
}

// echo writes those of the named fields that are there.
func (f Fields) echo(names ...string) (text []byte) {
	separator := ""
	for _, name := range names {
		if value := f.Get(name); value != nil {
			text, separator = fmt.Appendf(text, "%s%s=%s", separator, name, value), ";"
		}
	}
	return text
}
