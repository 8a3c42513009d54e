package main

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

type idClaims struct {
	Issuer   string   `json:"iss"`
	Audience string   `json:"aud"`
	Expiry   int64    `json:"exp"`
	Nonce    string   `json:"nonce"`
	Subject  string   `json:"sub"`
	Name     string   `json:"preferred_username"`
	Groups   []string `json:"groups"`
}

// provider is an OIDC provider that demands PKCE and the client's secret, and takes each code and each refresh token once.
type provider struct {
	*httptest.Server
	mu     sync.Mutex
	key    *rsa.PrivateKey
	claims idClaims
	// grants has the challenge of each code, and nothing for a refresh token.
	grants    map[string]string
	refreshes int
}

func newProvider(t *testing.T) *provider {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	p, routes := &provider{key: key, grants: map[string]string{}}, http.NewServeMux()
	discovery := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}}}
	routes.Handle("/", discovery)
	routes.HandleFunc("/token", p.token)
	p.Server = httptest.NewTLSServer(routes)
	t.Cleanup(p.Close)
	discovery.SetIssuer(p.URL)
	return p
}

func (p *provider) token(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	grant := r.FormValue("code") + r.FormValue("refresh_token")
	challenge, known := p.grants[grant]
	if _, secret, _ := r.BasicAuth(); !known || secret != "client-secret" || challenge != "" && challenge != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
		w.WriteHeader(http.StatusBadRequest)
		_, _ = fmt.Fprint(w, `{"error": "invalid_grant"}`)
		return
	} else if delete(p.grants, grant); challenge == "" {
		p.refreshes++
	}
	next := rand.Text()
	p.grants[next] = ""
	claims, _ := json.Marshal(p.claims)
	_ = json.NewEncoder(w).Encode(map[string]string{"access_token": "a", "token_type": "Bearer", "refresh_token": next, "id_token": oidctest.SignIDToken(p.key, "k", oidc.RS256, string(claims))})
}

func (p *provider) with(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// authorises follows the login page's link, and gives the address to which the provider sends the browser back.
func (p *provider) authorises(v *visitor, alter func(*idClaims)) string {
	v.t.Helper()
	link := v.opens("/login?next=/reference").finds(`id="oidc" href="([^"]+)"`)
	stays := v.Client
	stays.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	sent, err := exchange(v.t, &stays, http.MethodGet, v.url+link, "")
	must(v.t, err)
	to, err := url.Parse(sent.is(http.StatusSeeOther).header.Get("Location"))
	must(v.t, err)
	asked, code := to.Query(), rand.Text()
	if "https://"+to.Host != p.URL || asked.Get("code_challenge_method") != "S256" || asked.Get("response_type") != "code" || asked.Get("redirect_uri") != "https://decant.example/login/oidc/callback" {
		v.t.Fatal("the browser is sent to ", to)
	}
	p.with(func() {
		p.grants[code] = asked.Get("code_challenge")
		p.claims = idClaims{p.URL, "decant", time.Now().Add(time.Hour).Unix(), asked.Get("nonce"), "1", "li", []string{"other", "ops"}}
		alter(&p.claims)
	})
	return "/login/oidc/callback?code=" + code + "&state=" + asked.Get("state")
}

func TestOIDCLogsInByTheCodeFlowAndFollowsTheProvider(t *testing.T) {
	t.Parallel()
	p, unaltered := newProvider(t), func(*idClaims) {}
	u := newOperator(t, files{"secret.txt": "client-secret", "ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.Certificate().Raw})),
		"decant.yaml": fmt.Sprintf(`api: {url: 'https://decant.example'}
connections: {sso: {url: '%s', ca_file: ca.pem, password_file: secret.txt}}
login:
  recheck: 1s
  oidc: {connection: sso, client_id: decant, groups: [{group: ops, roles: operator}, {group: readers, roles: analyst}]}`, p.URL)})
	u.does("connections", "test").says("https://decant.example/login/oidc/callback")
	u.addsUser("root --role admin")
	s := u.servesWhenReady()
	for _, c := range []struct {
		says  string
		alter func(*idClaims)
	}{
		{"could not confirm", func(c *idClaims) { c.Nonce = "another" }},
		{"could not confirm", func(c *idClaims) { c.Audience = "another" }},
		{"could not confirm", func(c *idClaims) { c.Issuer += "/another" }},
		{"could not confirm", func(c *idClaims) { c.Expiry = 1 }},
		{"in no group", func(c *idClaims) { c.Groups = []string{"OPS"} }},
		{"groups_claim", func(c *idClaims) { c.Name, c.Groups = "wang", nil }},
		{"name_claim", func(c *idClaims) { c.Name = "" }},
		{"another user named", func(c *idClaims) { c.Name = "ROOT" }},
	} {
		v := s.visitor()
		if v.opens(p.authorises(v, c.alter)).says(c.says); v.isIn() {
			t.Errorf("%+v is logged in", p.claims)
		}
	}
	li, other := s.visitor(), s.visitor()
	p.authorises(other, unaltered)
	back := p.authorises(li, unaltered)
	other.opens(back).says("not begun in this browser")
	s.visitor().opens("/login/oidc/callback?code=x").says("not begun in this browser")
	if page := li.opens(back).is(http.StatusOK); page.at != "/reference" || other.isIn() {
		t.Fatal("the login ends at ", page.at)
	}
	u.does("user", "list").has("name source role", "li oidc operator", "root local admin")
	u.does("audit", "--action", "login", "--actor", "li").has("action subject", "login failed oidc", "login oidc")
	_, page := s.tries("li", "!")
	page.is(http.StatusUnauthorized)

	operating, reading := li.ownToken("operator"), li.ownToken("analyst")
	eventually(t, "a replaced refresh token is used", func() (used bool) {
		p.with(func() { used = p.refreshes >= 2 })
		return used
	})
	operating.gets("/batches").is(http.StatusOK)
	p.with(func() { p.claims.Groups = []string{"readers"} })
	eventually(t, "the operator's token has ended", func() bool { return operating.gets("/kpis").status == http.StatusUnauthorized })
	reading.gets("/kpis").is(http.StatusOK)
	p.with(func() { clear(p.grants) })
	eventually(t, "the login has ended", func() bool { return !li.isIn() })
	reading.gets("/kpis").is(http.StatusUnauthorized)
	li.opens(p.authorises(li, unaltered)).is(http.StatusOK)
	reading.gets("/kpis").is(http.StatusOK)
	operating.gets("/kpis").is(http.StatusUnauthorized)
}
