package hj212

import (
	"fmt"
	"strconv"
)

// The low bits of a header's Flag. The others hold the protocol's version.
const (
	flagReply = 1 << iota
	flagSplit
)

// Reply is the segment that acknowledges the packet, or nil if it asks for none: 9014 for an upload, and 9013 for a notification.
func (p *Packet) Reply() []byte {
	flag, _ := strconv.Atoi(string(p.Header.Get("Flag")))
	command, answer := p.Header.Get("CN"), "9014"
	switch {
	case flag&flagReply == 0, len(command) == 0, command[0] == '9':
		return nil
	case command[0] == '1':
		answer = "9013"
	}
	var reply []byte
	if request := p.Header.Get("QN"); request != nil {
		reply = fmt.Appendf(reply, "QN=%s;", request)
	}
	return fmt.Appendf(reply, "ST=91;CN=%s;PW=%s;MN=%s;Flag=%d;CP=&&&&", answer, p.Header.Get("PW"), p.Header.Get("MN"), flag&^(flagReply|flagSplit))
}
