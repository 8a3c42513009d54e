package notify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/wneessen/go-mail"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// sendMail lets a password travel only under TLS.
func sendMail(ctx context.Context, address *url.URL, secure *tls.Config, channel project.Channel, m Message) error {
	usualPort, known := map[string]string{"smtp": "587", "smtps": "465"}[address.Scheme]
	port, err := strconv.Atoi(cmp.Or(address.Port(), usualPort))
	if !known || err != nil {
		return message.Error("notify.smtp_required")
	}
	secure.ServerName = address.Hostname()
	options := []mail.Option{mail.WithPort(port), mail.WithTLSConfig(secure), mail.WithTLSPolicy(mail.TLSOpportunistic)}
	if password, given := address.User.Password(); given {
		options = append(options, mail.WithTLSPolicy(mail.TLSMandatory), mail.WithSMTPAuth(mail.SMTPAuthAutoDiscover),
			mail.WithUsername(address.User.Username()), mail.WithPassword(password))
	}
	if deadline, limited := ctx.Deadline(); limited {
		options = append(options, mail.WithTimeout(time.Until(deadline)))
	}
	if address.Scheme == "smtps" {
		options = append(options, mail.WithSSL())
	}
	client, err := mail.NewClient(address.Hostname(), options...)
	if err != nil {
		return err
	}
	letter := mail.NewMsg()
	if len(channel.To) == 0 {
		return message.Error("notify.recipient_missing")
	}
	if err := errors.Join(letter.From(cmp.Or(channel.From, ownAddress(address))), letter.To(channel.To...)); err != nil {
		return err
	}
	letter.Subject(m.title())
	letter.SetBodyString(mail.TypeTextPlain, m.text())
	if m.HTML != "" {
		letter.AddAlternativeString(mail.TypeTextHTML, m.HTML)
	}
	for _, file := range m.Files {
		letter.AttachReadSeeker(file.Name, bytes.NewReader(file.Content))
	}
	agreed := false
	secure.VerifyConnection = func(tls.ConnectionState) error {
		agreed = true
		return nil
	}
	if err = client.DialAndSendWithContext(ctx, letter); err != nil && !agreed && secure.MinVersion >= tls.VersionTLS12 && noCommonCipher.MatchString(err.Error()) {
		return message.Error("notify.old_ciphers", "cause", err)
	}
	return err
}

// noCommonCipher is how a handshake ends with a server that has only old TLS. Some just hang up. Package tls has no values for these errors.
var noCommonCipher = regexp.MustCompile(`tls: (handshake failure|insufficient security|.*protocol version)|EOF$|connection reset`)

// ownAddress is the account's, since most servers let it send as nobody else.
func ownAddress(server *url.URL) string {
	user := cmp.Or(server.User.Username(), "decant")
	if strings.Contains(user, "@") {
		return user
	}
	return user + "@" + server.Hostname()
}
