package project

import (
	"net/mail"
	"slices"
	"strings"
)

// Channel is a place to which notices are sent.
type Channel struct {
	// Connection is a webhook's address, or a mail server's.
	Connection string   `yaml:"connection"`
	Format     string   `yaml:"format"`
	To         []string `yaml:"to"`
	From       string   `yaml:"from"`
}

// The formats of a channel.
const (
	PlainFormat    = "plain"
	SlackFormat    = "slack"
	DingTalkFormat = "dingtalk"
	WeComFormat    = "wecom"
	FeishuFormat   = "feishu"
	EmailFormat    = "email"
)

var (
	// RobotFormats are those of the group robots, which take few and short messages.
	RobotFormats   = []string{DingTalkFormat, WeComFormat, FeishuFormat}
	channelFormats = slices.Concat([]string{PlainFormat, SlackFormat}, RobotFormats, []string{EmailFormat})
)

// Identity tells a channel from the project's others.
func (c Channel) Identity() string {
	return strings.Join(append([]string{c.Connection}, c.To...), " ")
}

func (p *Project) checkChannels(d *document) {
	var seen []string
	for i := range p.Notify {
		c, path := &p.Notify[i], item("notify", i)
		if _, known := p.Connections[c.Connection]; !known {
			d.add(path+".connection", UnknownName("noun.connection", c.Connection, p.ConnectionNames()))
		}
		if c.Format == "" && c.To != nil {
			c.Format = EmailFormat
		}
		oneOf(d, path+".format", "noun.format", &c.Format, channelFormats...)
		if byMail := c.Format == EmailFormat; byMail && len(c.To) == 0 {
			d.fail(path, "notify.recipient_missing")
		} else if byMail && c.From == "" {
			d.fail(path, "notify.sender_missing")
		} else if !byMail && (len(c.To) > 0 || c.From != "") {
			d.fail(path, "notify.addresses_misplaced")
		} else if byMail {
			for _, address := range append([]string{c.From}, c.To...) {
				if _, err := mail.ParseAddress(address); err != nil {
					d.fail(path, "notify.address_invalid", "address", address)
				}
			}
		}
		if slices.Contains(seen, c.Identity()) {
			d.fail(path, "notify.channel_repeated")
		}
		seen = append(seen, c.Identity())
	}
}
