package servers

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/crypto/ssh"
)

const sshdSettings = `ListenAddress 127.0.0.1:%d
HostKey %[2]s/host
AuthorizedKeysFile %[2]s/client.pub
AuthenticationMethods publickey
StrictModes no
PidFile none
DisableForwarding yes
Subsystem sftp internal-sftp
ForceCommand internal-sftp
`

// OpenSSH starts an SFTP server of Dir/files, and returns its host key. The private key in Dir/client logs in.
func OpenSSH(ctx context.Context) (*Daemon, ssh.PublicKey, error) {
	d, ports, err := newDaemon(1)
	if err != nil {
		return nil, nil, err
	}
	host, hostSecret, hostErr := sshKey()
	client, clientSecret, clientErr := sshKey()
	account, err := user.Current()
	if err := errors.Join(err, hostErr, clientErr); err != nil {
		return nil, nil, err
	}
	settings := fmt.Appendf(nil, sshdSettings, ports[0], d.Dir)
	cmd := unpackedCommand("sshd", "-D", "-e", "-f", filepath.Join(d.Dir, "sshd.conf"))
	// From OpenSSH 9.8 on, parts of the server are programs of their own.
	for option, program := range map[string]string{"SshdSessionPath": "sshd-session", "SshdAuthPath": "sshd-auth"} {
		if path := installed("drops/usr/lib/openssh/"+program, ""); path != "" {
			settings = fmt.Appendln(settings, option, path)
		}
	}
	// As root it would need an account and a folder that only installing it makes.
	if os.Getuid() == 0 {
		const readAndWriteAnyFile = 1 // CAP_DAC_OVERRIDE
		account, err = user.LookupId(strconv.Itoa(nobody))
		// The capability counts only once a program has started, so env starts the server, which may lie in root's home.
		cmd.Path, cmd.Args, err = "/usr/bin/env", append([]string{"env"}, cmd.Args...), errors.Join(err, os.Chmod(d.Dir, 0o711))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}, AmbientCaps: []uintptr{readAndWriteAnyFile}}
	}
	if err := errors.Join(err, d.furnish(map[string][]byte{
		"sshd.conf": settings, "host": hostSecret, "client": clientSecret, "client.pub": ssh.MarshalAuthorizedKey(client),
	})); err != nil {
		return nil, nil, err
	}
	d.URL = fmt.Sprintf("sftp://%s@127.0.0.1:%d%s/files", account.Username, ports[0], d.Dir)
	return d, host, d.run(ctx, cmd, listening(loopback(ports[0])))
}

func sshKey() (ssh.PublicKey, []byte, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	block, err := ssh.MarshalPrivateKey(private, "")
	if err != nil {
		return nil, nil, err
	}
	key, err := ssh.NewPublicKey(public)
	return key, pem.EncodeToMemory(block), err
}
