package servers

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
)

// The sandbox and the two-process model need root. The list of e-mail addresses is how an anonymous server checks a password.
const vsftpdSettings = `listen=YES
listen_address=127.0.0.1
listen_port=%d
run_as_launching_user=YES
ftp_username=nobody
seccomp_sandbox=NO
isolate=NO
isolate_network=NO
secure_email_list_enable=YES
email_password_file=%[2]s/passwords
delay_failed_login=0
anon_root=%[2]s/files
anon_world_readable_only=NO
write_enable=YES
anon_mkdir_write_enable=YES
anon_other_write_enable=YES
allow_anon_ssl=YES
rsa_cert_file=%[2]s/server.pem
%s
`

// The ways in which an FTP server is secured, as its settings.
const (
	PlainFTP    = ""
	ExplicitTLS = "ssl_enable=YES\nforce_anon_logins_ssl=YES\nforce_anon_data_ssl=YES\nrequire_ssl_reuse=YES"
	ImplicitTLS = ExplicitTLS + "\nimplicit_ssl=YES"
)

// Vsftpd starts an FTP server of Dir/files. Its certificate is in Dir/server.pem.
func Vsftpd(ctx context.Context, security string) (*Daemon, error) {
	d, ports, err := newDaemon(1)
	if err != nil {
		return nil, err
	}
	d.URL = fmt.Sprintf(map[string]string{
		PlainFTP:    "ftp://anonymous:test-secret@127.0.0.1:%d",
		ExplicitTLS: "ftps://anonymous:test-secret@127.0.0.1:%d",
		ImplicitTLS: "ftps://anonymous:test-secret@127.0.0.1:%d?tls=implicit",
	}[security], ports[0])
	certificate, err := NewCertificate()
	if err := errors.Join(err, d.furnish(map[string][]byte{
		"server.pem":  []byte(certificate.Cert + certificate.Key),
		"passwords":   []byte("test-secret\n"),
		"vsftpd.conf": fmt.Appendf(nil, vsftpdSettings, ports[0], d.Dir, security),
	})); err != nil {
		return nil, err
	}
	return d, d.run(ctx, unpackedCommand("vsftpd", filepath.Join(d.Dir, "vsftpd.conf")), listening(loopback(ports[0])))
}
