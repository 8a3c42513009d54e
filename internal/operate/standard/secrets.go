package standard

import (
	"bytes"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/decant-etl/decant/internal/project"
)

// likeSecret matches a token of Decant's, a private key, a URL with a password, and a URL's parameter that is named as a secret is.
var likeSecret = regexp.MustCompile(`dct_\w{20,}|-----BEGIN [A-Z ]*PRIVATE KEY|\w://[^\s:/@]*:[^\s/@$][^\s/@]*@|(?i:[?&](?:\w+[_-])?(?:password|passwd|pwd|secret|token|api_?key)=[^\s&"'${])`)

// shortestSecret keeps a password such as "sales" from matching a definition's own words.
const shortestSecret = 8

// secretsOf lists what head office's connections log in with.
func secretsOf(p *project.Project) (secrets []string) {
	for _, name := range p.ConnectionNames() {
		if address, err := p.Address(name); err == nil {
			password, _ := address.User.Password()
			secrets = append(secrets, password, url.QueryEscape(password))
			for parameter, given := range address.Query() {
				if secretName.MatchString(parameter) {
					secrets = append(secrets, given...)
				}
			}
		}
		headers, _ := p.Headers(name) // a variable that is not set has no secret
		for header, given := range headers {
			if secretName.MatchString(header) {
				secrets = append(secrets, given[0][strings.LastIndex(given[0], " ")+1:])
			}
		}
	}
	if token, err := p.BranchToken(); err == nil {
		secrets = append(secrets, token)
	}
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortestSecret })
}

var secretName = regexp.MustCompile(`(?i)auth|key|token|secret|pass|pwd|sign|cookie`)

// refuseSecrets names the line, and never the secret. Comments count, since they are published too.
func refuseSecrets(p *project.Project, files Files) (faults error) {
	secrets := secretsOf(p)
	for _, file := range paths(files) {
		for i, line := range bytes.Split(files[file], []byte("\n")) {
			if !isTemplate(file) && (likeSecret.Match(line) || slices.ContainsFunc(secrets, func(secret string) bool { return bytes.Contains(line, []byte(secret)) })) {
				faults = errors.Join(faults, project.Fault(at(file, i+1), "standard.has_secret"))
			}
		}
	}
	return faults
}
