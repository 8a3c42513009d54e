package servers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The root of a Directory, and the account that may change it.
const (
	DirectoryRoot     = "dc=bank,dc=example"
	DirectoryAdmin    = "cn=admin," + DirectoryRoot
	DirectoryPassword = "the directory's own"
)

// Directory is an empty OpenLDAP that refuses to work without TLS. URL is for StartTLS, and SecureURL for LDAPS.
type Directory struct {
	*Daemon
	SecureURL   string
	Certificate Certificate
}

// slapdSettings add the attributes by which Active Directory names and disables an account. Like it, they let a bind with an empty password succeed.
const slapdSettings = `include %[1]s/etc/ldap/schema/core.schema
include %[1]s/etc/ldap/schema/cosine.schema
include %[1]s/etc/ldap/schema/nis.schema
include %[1]s/etc/ldap/schema/inetorgperson.schema
attributetype (1.2.840.113556.1.4.221 NAME 'sAMAccountName' SUP name)
attributetype (1.2.840.113556.1.4.656 NAME 'userPrincipalName' SUP name)
attributetype (1.2.840.113556.1.4.8 NAME 'userAccountControl' SUP name)
attributetype (1.2.840.113556.1.4.159 NAME 'accountExpires' SUP name)
attributetype (1.2.840.113556.1.4.2 NAME 'objectGUID' EQUALITY octetStringMatch SYNTAX 1.3.6.1.4.1.1466.115.121.1.40)
objectclass (1.2.840.113556.1.5.9 NAME 'user' SUP person MAY (sAMAccountName $ userPrincipalName $ userAccountControl $ accountExpires $ objectGUID))
objectclass (1.2.840.113556.1.3.30 NAME 'computer' SUP user)
TLSCertificateFile %[2]s/cert.pem
TLSCertificateKeyFile %[2]s/key.pem
security tls=1
allow bind_anon_dn
database ldif
directory %[2]s/files
suffix "%[3]s"
rootdn "%[4]s"
rootpw "%[5]s"
`

// Slapd starts one on loopback.
func Slapd(ctx context.Context) (*Directory, error) {
	daemon, ports, err := newDaemon(2)
	certificate, failure := NewCertificate()
	if err = errors.Join(err, failure); err != nil {
		return nil, err
	}
	d := &Directory{daemon, fmt.Sprint("ldaps://127.0.0.1:", ports[1]), certificate}
	d.URL = fmt.Sprint("ldap://127.0.0.1:", ports[0])
	program := installed("ldap/usr/sbin/slapd", "/usr/sbin/slapd")
	root := filepath.Join(program, "../../..")
	err = d.furnish(map[string][]byte{
		"cert.pem": []byte(certificate.Cert), "key.pem": []byte(certificate.Key),
		"slapd.conf": fmt.Appendf(nil, slapdSettings, root, d.Dir, DirectoryRoot, DirectoryAdmin, DirectoryPassword),
	})
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(program, "-d", "none", "-f", "slapd.conf", "-h", d.URL+" "+d.SecureURL)
	if libraries, _ := filepath.Glob(filepath.Join(root, "usr/lib/*-linux-gnu")); libraries != nil {
		cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+libraries[0])
	}
	return d, d.run(ctx, cmd, listening(fmt.Sprint("127.0.0.1:", ports[1])))
}
