package servers

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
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
	certificate, err := selfSigned()
	if err := errors.Join(err, d.furnish(map[string][]byte{
		"server.pem":  certificate,
		"passwords":   []byte("test-secret\n"),
		"vsftpd.conf": fmt.Appendf(nil, vsftpdSettings, ports[0], d.Dir, security),
	})); err != nil {
		return nil, err
	}
	return d, d.run(ctx, unpackedCommand("vsftpd", filepath.Join(d.Dir, "vsftpd.conf")), listening(ports[0]))
}

// selfSigned is a certificate for 127.0.0.1, followed by its key.
func selfSigned() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "test"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	secret, failure := x509.MarshalPKCS8PrivateKey(key)
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...), errors.Join(err, failure)
}

// furnish writes the server's own files, and makes the folder that it serves.
func (d *Daemon) furnish(files map[string][]byte) error {
	err := os.Mkdir(filepath.Join(d.Dir, "files"), 0o755)
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(d.Dir, name), content, 0o600))
	}
	return err
}

// unpackedCommand runs a server that deploy/setup.sh has unpacked, or else the machine's own.
func unpackedCommand(program string, arguments ...string) *exec.Cmd {
	cmd := exec.Command(installed("drops/usr/sbin/"+program, "/usr/sbin/"+program), arguments...)
	if libraries, _ := filepath.Glob(filepath.Join(cmd.Path, "../../lib/*-linux-gnu")); libraries != nil {
		cmd.Env = append(os.Environ(), "LD_LIBRARY_PATH="+libraries[0])
	}
	return cmd
}

func listening(port int) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			return err
		}
		return conn.Close()
	}
}
