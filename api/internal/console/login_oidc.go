package console

import (
	"net/http"
	"net/url"
	"time"

	"github.com/decant-etl/decant/internal/operate/access/directory"
)

const (
	oidcPath   = "/login/oidc"
	flowCookie = "decant_oidc"
	// flowLength is how long a person may take at the provider.
	flowLength = 10 * time.Minute
)

// beginOIDC is reached by a link, since the policy lets no form lead to another host.
func (s *console) beginOIDC(r *request) error {
	to, flow, err := s.service.BeginOIDC(r.ctx, r.gin.ClientIP())
	if err != nil {
		return r.backToLogin(r.query.Get("next"), err)
	}
	kept := url.Values{"state": {flow.State}, "nonce": {flow.Nonce}, "verifier": {flow.Verifier}, "next": {r.query.Get("next")}}
	r.setCookie(flowCookie, url.QueryEscape(kept.Encode()), flowLength)
	r.gin.Redirect(http.StatusSeeOther, to)
	return nil
}

func (s *console) finishOIDC(r *request) error {
	kept, _ := url.ParseQuery(r.cookie(flowCookie)) // a damaged one has no state that fits
	r.setCookie(flowCookie, "", -time.Second)
	flow := directory.Flow{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}
	secret, err := s.service.FinishOIDC(r.ctx, flow, r.query.Get("state"), r.query.Get("code"), r.gin.ClientIP())
	if err != nil {
		return r.backToLogin(kept.Get("next"), err)
	}
	return r.enter(secret, kept.Get("next"))
}

func (r *request) backToLogin(next string, err error) error {
	r.report(r.reworded(err))
	return r.leave(address(loginPath, "next", next))
}
