// Package directory asks an LDAP directory or an OpenID Connect provider who somebody is, and in which groups. It stores nothing.
package directory

import (
	"time"

	"github.com/decant-etl/decant/internal/project"
)

// patience is how long a server may take over one answer.
const patience = 5 * time.Second

// Person is somebody whom a directory knows.
type Person struct {
	// Subject stays when the name changes, and is never given to anybody else.
	Subject string
	Name    string
	// Grants are those of the person's groups, in the project's order.
	Grants []project.Grant
	// NoGroupsClaim is set if a provider has left the groups out, which may as well be a slip in the settings.
	NoGroupsClaim bool
	// RefreshToken lets a provider be asked again without the person. It may be empty.
	RefreshToken string

	dn string
}
