package dropfolder

import (
	"crypto/ed25519"
	"errors"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// hostKeyOrder is OpenSSH's, so that a server shows the key which its fingerprint was taken from.
var hostKeyOrder = []string{ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}

// hostCheck accepts only a key that the connection names, and lists the kinds of key to ask for.
func hostCheck(p *project.Project, connection, host string) (ssh.HostKeyCallback, []string, error) {
	settings := p.Connections[connection]
	known, kinds := func(string, net.Addr, ssh.PublicKey) error { return &knownhosts.KeyError{} }, hostKeyOrder
	if settings.KnownHosts != "" {
		var err error
		if known, err = knownhosts.New(p.Path(settings.KnownHosts)); err != nil {
			return nil, nil, err
		}
		if listed := listedKinds(known, host); len(listed) > 0 {
			kinds = listed
		}
	}
	return func(host string, remote net.Addr, key ssh.PublicKey) error {
		shown, err := ssh.FingerprintSHA256(key), known(host, remote, key)
		unknown, isUnknown := errors.AsType[*knownhosts.KeyError](err)
		switch {
		case !isUnknown:
			return err
		case slices.Contains(settings.HostKey, shown):
			return nil
		case len(settings.HostKey)+len(unknown.Want) > 0:
			return message.Error("drop.host_key_changed", "type", key.Type(), "fingerprint", shown)
		}
		return message.Error("drop.host_key_unknown", "type", key.Type(), "fingerprint", shown)
	}, kinds, nil
}

// listedKinds learns which keys a file has for a host, from its answer to a key that no host has.
func listedKinds(known ssh.HostKeyCallback, host string) []string {
	nobody, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	answer, ok := errors.AsType[*knownhosts.KeyError](known(host, &net.TCPAddr{}, nobody))
	return slices.DeleteFunc(slices.Clone(hostKeyOrder), func(kind string) bool {
		return !ok || !slices.ContainsFunc(answer.Want, func(listed knownhosts.KnownKey) bool {
			return listed.Key.Type() == kind || listed.Key.Type() == ssh.KeyAlgoRSA && strings.HasPrefix(kind, "rsa-")
		})
	})
}
