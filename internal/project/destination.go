package project

import (
	"net/mail"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/decant-etl/decant/internal/base/message"
)

// Destination is where a report, an alert or a correction workbook goes.
// What it leaves out is taken from the project's channel on the same connection.
type Destination struct {
	// Connection is a mail server's, a webhook's or a drop server's.
	Connection string
	Format     string
	From       string
	To         []string
	// Dictionary has each organisation's own address in Column. Without a Connection, that is the name of one.
	Dictionary *Feed
	Column     string
	// Folder lies on this machine, or on the Connection.
	Folder string

	dictionaryName string
}

// UnmarshalYAML reads the name of a connection, or a mapping.
func (d *Destination) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		d.Connection = node.Value
		return nil
	}
	return readKeys(node, []string{"connection", "format", "from", "folder", "to"}, []*string{&d.Connection, &d.Format, &d.From, &d.Folder}, d.readTo)
}

func (d *Destination) readTo(node *yaml.Node) error {
	switch node.Kind {
	case yaml.MappingNode:
		return readKeys(node, []string{"dictionary", "column"}, []*string{&d.dictionaryName, &d.Column}, nil)
	case yaml.ScalarNode:
		d.To = []string{node.Value}
		return nil
	}
	return node.Decode(&d.To)
}

// readKeys puts each key's text in its place, and hands the value of the key that has no place to last.
func readKeys(node *yaml.Node, keys []string, places []*string, last func(*yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return nodeError(node, message.Error("yaml.keys_expected", "key", keys[0]))
	}
	for pair := range slices.Chunk(node.Content, 2) {
		var err error
		switch at := slices.Index(keys, pair[0].Value); {
		case at < 0:
			err = nodeError(pair[0], UnknownName("noun.key", pair[0].Value, keys))
		case at < len(places):
			err = pair[1].Decode(places[at])
		default:
			err = last(pair[1])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ByOrganisation tells whether each organisation has an address of its own.
func (d *Destination) ByOrganisation() bool { return d.Dictionary != nil }

// ChannelOn is the project's first channel on a connection, or else one that has only the connection.
func (p *Project) ChannelOn(connection string) Channel {
	if at := slices.IndexFunc(p.Notify, func(c Channel) bool { return c.Connection == connection }); at >= 0 {
		return p.Notify[at]
	}
	return Channel{Connection: connection}
}

// checkDestinations covers a list of them. Only what is split by organisation may use the organisations' addresses.
func (p *Project) checkDestinations(d *document, list string, destinations []*Destination, split bool) {
	for i, to := range destinations {
		path := item(list, i)
		if to == nil {
			d.fail(path, "yaml.empty_item")
			continue
		}
		if _, known := p.Connections[to.Connection]; !known && to.Connection != "" {
			d.add(path, UnknownName("noun.connection", to.Connection, p.ConnectionNames()))
		}
		if to.Format != "" {
			oneOf(d, path+".format", "noun.format", &to.Format, channelFormats...)
		}
		for _, address := range append([]string{to.From}, to.To...) {
			if _, err := mail.ParseAddress(address); err != nil && address != "" {
				d.fail(path, "notify.address_invalid", "address", address)
			}
		}
		byDictionary := to.dictionaryName != "" || to.Column != ""
		switch {
		case to.Connection == "" && (to.To != nil || to.Folder == "" && !byDictionary):
			d.fail(path, "notify.destination_unclear")
		case byDictionary && !split:
			d.fail(path+".to", "notify.no_organisation")
		case byDictionary:
			to.linkDictionary(p, d, path+".to")
		}
	}
}

func (d *Destination) linkDictionary(p *Project, file *document, path string) {
	dictionary, err := p.Feed(d.dictionaryName)
	var field *Field
	if err == nil {
		field, err = dictionary.Field(d.Column)
	}
	switch {
	case err != nil:
		file.add(path, err)
	case len(dictionary.Key) != 1 || field.Masked():
		file.fail(path, "notify.addresses_unreadable", "dictionary", d.dictionaryName, "column", d.Column)
	default:
		d.Dictionary = dictionary
	}
}
