package superset

import (
	"cmp"
	"fmt"
	"net"
	"net/url"

	"github.com/decant-etl/decant/internal/project"
)

// ComposeURL is ClickHouse as a container on compose's network for dashboards reaches it.
const ComposeURL = "http://dashboards@clickhouse:8123"

// askForPassword is what Superset's own exports have in a password's place.
const askForPassword = "XXXXXXXXXX"

// Server is ClickHouse's HTTP interface, and the account that Superset uses there.
type Server struct {
	Account, address string
	secure           bool
}

// ParseServer reads an address like ComposeURL. It refuses one with a password.
func ParseServer(address string) (Server, error) {
	u, err := url.Parse(address)
	ports := map[string]string{"http": "8123", "https": "8443"}
	if err != nil || ports[u.Scheme] == "" || u.Hostname() == "" || u.User.Username() == "" || len(u.Path) > 1 || u.RawQuery != "" {
		return Server{}, project.Usage("superset.url_invalid", "example", ComposeURL)
	}
	if _, given := u.User.Password(); given {
		return Server{}, project.Usage("superset.password_given")
	}
	return Server{u.User.Username(), net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), ports[u.Scheme])), u.Scheme == "https"}, nil
}

// database is a connection. The import fails without the last two keys.
type database struct {
	Version   text     `yaml:"version"`
	UUID      text     `yaml:"uuid"`
	Name      text     `yaml:"database_name"`
	URI       text     `yaml:"sqlalchemy_uri"`
	InSQLLab  bool     `yaml:"expose_in_sqllab"`
	CSVUpload bool     `yaml:"allow_csv_upload"`
	Extra     struct{} `yaml:"extra"`
}

func databaseOf(p *project.Project, s Server) database {
	options := url.Values{"session_timezone": {p.Zone.String()}}
	if s.secure {
		options.Set("secure", "true")
	}
	// SQLAlchemy takes the name of the database as it stands, with no escapes.
	uri := fmt.Sprintf("clickhousedb://%s@%s/%s?%s", url.UserPassword(s.Account, askForPassword), s.address, p.Name, options.Encode())
	return database{Version: formatVersion, UUID: idOf(p.Name), Name: text(p.Name), URI: text(uri), InSQLLab: true}
}
