package project

// Connection names a server that sources read from.
type Connection struct {
	URL string `yaml:"url"`
}

func (p *Project) checkConnections(d *document) {
	if len(p.Connections) > 0 {
		p.warn(d.at("connections"), "connections are not used: feeds read local files only")
	}
}
