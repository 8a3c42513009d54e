package directory

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
)

// CallbackPath is where the provider sends the browser back to.
const CallbackPath = "/login/oidc/callback"

// The reasons why a provider no longer vouches for somebody.
var (
	// ErrEnded means that it has refused the refresh token. The person may be disabled, or the login may have run out.
	ErrEnded = message.Error("login.provider_ended")
	// ErrNoGroups means that it says nothing of groups without the person.
	ErrNoGroups = message.Error("login.provider_silent")
)

// OIDC is the project's provider, as its discovery document describes it.
type OIDC struct {
	settings *project.OIDC
	issuer   string
	client   *http.Client
	provider *oidc.Provider
	config   oauth2.Config
}

// onlyTLS keeps secrets off a plain connection, wherever a discovery document or a redirect points.
type onlyTLS struct{ http.RoundTripper }

func (t onlyTLS) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.Scheme != "https" {
		return nil, message.Error("login.oidc_scheme")
	}
	return t.RoundTripper.RoundTrip(r)
}

// OpenOIDC reads the provider's discovery document.
func OpenOIDC(ctx context.Context, p *project.Project) (*OIDC, error) {
	settings := p.Login.OIDC
	address, err := p.Address(settings.Connection)
	if err != nil {
		return nil, err
	}
	config, err := p.TLS(settings.Connection)
	if err != nil {
		return nil, err
	}
	secret, _ := address.User.Password()
	address.User = nil
	transport := &http.Transport{TLSClientConfig: config, Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
	o := &OIDC{settings: settings, issuer: address.String(), client: &http.Client{Transport: onlyTLS{transport}, Timeout: patience}}
	if o.provider, err = oidc.NewProvider(oidc.ClientContext(ctx, o.client), o.issuer); err != nil {
		return nil, project.ExplainTLS(err)
	} else if !strings.HasPrefix(o.provider.Endpoint().AuthURL, "https://") {
		return nil, message.Error("login.oidc_scheme")
	}
	o.config = oauth2.Config{
		ClientID: settings.ClientID, ClientSecret: secret, Endpoint: o.provider.Endpoint(), RedirectURL: p.API.Link(CallbackPath, nil),
		Scopes: slices.Compact(append([]string{oidc.ScopeOpenID}, settings.Scopes...)),
	}
	return o, nil
}

// ProbeOIDC reads the discovery document, and says which address the provider must allow.
func ProbeOIDC(ctx context.Context, p *project.Project) (string, error) {
	o, err := OpenOIDC(ctx, p)
	if err != nil {
		return "", err
	}
	return message.Text("login.provider_found", "url", o.config.RedirectURL), nil
}

// Flow ties the provider's answer to the browser that has set out. Only that browser may hold it.
type Flow struct{ State, Nonce, Verifier string }

// Begin gives the address at which the person logs in.
func (o *OIDC) Begin() (string, Flow) {
	flow := Flow{rand.Text(), rand.Text(), oauth2.GenerateVerifier()}
	return o.config.AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)), flow
}

// Finish redeems the code with which the browser has come back. The caller has compared the state.
func (o *OIDC) Finish(ctx context.Context, flow Flow, code string) (*Person, error) {
	ctx = oidc.ClientContext(ctx, o.client)
	token, err := o.config.Exchange(ctx, code, oauth2.VerifierOption(flow.Verifier))
	if err != nil {
		return nil, err
	}
	id, err := o.idToken(ctx, token)
	if err != nil {
		return nil, err
	} else if id == nil || id.Subject == "" || flow.Nonce == "" || id.Nonce != flow.Nonce {
		return nil, message.Error("login.token_mismatch")
	}
	return o.describe(ctx, token, id, id.Subject)
}

// Refresh asks again about somebody who has logged in. A provider may replace the refresh token, so next must be kept, also with an error.
func (o *OIDC) Refresh(ctx context.Context, subject, refreshToken string) (person *Person, next string, err error) {
	ctx = oidc.ClientContext(ctx, o.client)
	subject, ours := strings.CutPrefix(subject, o.issuer+" ")
	if !ours { // another provider must not get the token
		return nil, "", ErrEnded
	}
	token, err := o.config.TokenSource(ctx, &oauth2.Token{RefreshToken: refreshToken}).Token()
	if refusal, is := errors.AsType[*oauth2.RetrieveError](err); is && refusal.ErrorCode == "invalid_grant" {
		return nil, "", ErrEnded
	} else if err != nil {
		return nil, refreshToken, err
	}
	id, err := o.idToken(ctx, token)
	if err == nil {
		person, err = o.describe(ctx, token, id, subject)
	}
	return person, token.RefreshToken, err
}

// idToken checks the signature, the issuer, the audience and the expiry. It gives nil if the answer has none.
func (o *OIDC) idToken(ctx context.Context, token *oauth2.Token) (*oidc.IDToken, error) {
	text, _ := token.Extra("id_token").(string)
	if text == "" {
		return nil, nil
	}
	return o.provider.VerifierContext(ctx, &oidc.Config{ClientID: o.config.ClientID}).Verify(ctx, text)
}

// describe takes the name and the groups from the ID token, and what that lacks from the UserInfo endpoint.
func (o *OIDC) describe(ctx context.Context, token *oauth2.Token, id *oidc.IDToken, subject string) (*Person, error) {
	var name, groups []string
	read := func(of string, decode func(any) error) error {
		var claims json.RawMessage
		if of != subject {
			return message.Error("login.token_mismatch")
		} else if err := decode(&claims); err != nil {
			return err
		}
		if name == nil {
			name = claim(claims, o.settings.NameClaim)
		}
		if groups == nil {
			groups = claim(claims, o.settings.GroupsClaim...)
		}
		return nil
	}
	if id != nil {
		if err := read(id.Subject, id.Claims); err != nil {
			return nil, err
		}
	}
	if (name == nil || groups == nil) && o.provider.UserInfoEndpoint() != "" {
		info, err := o.provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err == nil {
			err = read(info.Subject, info.Claims)
		}
		if err != nil {
			return nil, err
		}
	}
	if id == nil && groups == nil {
		return nil, ErrNoGroups
	}
	return &Person{
		Subject: o.issuer + " " + subject, Name: strings.Join(name, " "), RefreshToken: token.RefreshToken, NoGroupsClaim: groups == nil,
		Grants: slices.DeleteFunc(slices.Clone(o.settings.Groups), func(grant project.Grant) bool { return !slices.Contains(groups, grant.Group) }),
	}, nil
}

// claim reads a text or a list of texts. It gives nil for anything else.
func claim(value json.RawMessage, path ...string) (texts []string) {
	for _, step := range path {
		var object map[string]json.RawMessage
		if json.Unmarshal(value, &object) != nil {
			return nil
		}
		value = object[step]
	}
	var text string
	if json.Unmarshal(value, &text) == nil && text != "" {
		return []string{text}
	} else if json.Unmarshal(value, &texts) != nil {
		return nil
	}
	return texts
}
