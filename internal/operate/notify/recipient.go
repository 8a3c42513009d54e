package notify

import (
	"cmp"
	"context"
	"net/mail"
	"path"
	"strings"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/query"
)

// Recipient is one mail's addresses, one webhook or one folder.
type Recipient struct {
	project.Channel
	Folder string
}

// String names the recipient without any secret. It is the same in each run, so it can record who has got what.
func (r Recipient) String() string {
	switch {
	case len(r.To) > 0:
		return strings.Join(r.To, ", ")
	case r.Connection != "" && r.Folder != "":
		return r.Connection + ":" + path.Clean(r.Folder)
	}
	return cmp.Or(r.Connection, r.Folder)
}

// Directory finds the recipients of one destination.
type Directory struct {
	project     *project.Project
	destination *project.Destination
	entries     map[string]string
}

// ReadDirectory reads the organisations' addresses, if the destination uses them.
func ReadDirectory(ctx context.Context, reader query.Reader, to *project.Destination) (d Directory, err error) {
	d = Directory{project: reader.Feeds.Project, destination: to}
	if to.ByOrganisation() {
		d.entries, err = reader.Feeds.Entries(ctx, to.Dictionary, to.Column)
	}
	return d, err
}

// separators are what people type between addresses.
var separators = strings.NewReplacer(";", ",", "；", ",", "，", ",", "、", ",", "\n", ",")

// Has tells whether the destination has an address for an organisation.
func (d Directory) Has(organisation string) bool {
	return !d.destination.ByOrganisation() || strings.TrimSpace(d.entries[organisation]) != ""
}

// For gives an organisation's recipient. It never stands another in for one that has no address.
func (d Directory) For(organisation string) (Recipient, error) {
	to := *d.destination
	if to.ByOrganisation() {
		entry := strings.TrimSpace(d.entries[organisation])
		addresses, err := mail.ParseAddressList(strings.Trim(separators.Replace(entry), ", "))
		switch {
		case entry == "":
			return Recipient{}, message.Error("notify.address_missing", "dictionary", to.Dictionary.Name, "column", to.Column, "key", organisation)
		case to.Connection == "":
			to.Connection = entry
		case err != nil:
			return Recipient{}, message.Error("notify.entry_invalid", "dictionary", to.Dictionary.Name, "column", to.Column, "key", organisation, "entry", entry)
		default:
			for _, address := range addresses {
				to.To = append(to.To, address.Address)
			}
		}
	}
	channel := d.project.ChannelOn(to.Connection)
	channel.Format, channel.From = cmp.Or(to.Format, channel.Format), cmp.Or(to.From, channel.From)
	if to.To != nil {
		channel.To = to.To
	}
	return Recipient{channel, to.Folder}, nil
}
