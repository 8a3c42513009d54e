// Package service does what the API and the console are asked to, on somebody's behalf. Roles, limits and the
// audit trail are enforced here, so that no route can go round them. Only posted records and the metrics
// have their rights checked in package api, since they must work while a store is down.
//
// The tags of its queries and results describe them for the API.
package service

import (
	"sync"
	"sync/atomic"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/serve"
)

// maxQueries at once leave ClickHouse room for the loads. Others wait for their turn, within their timeout.
const maxQueries = 4

// Service serves one server's requests.
type Service struct {
	Server *serve.Server

	logins   access.Authenticator
	throttle access.Throttle
	answers  *answerCache
	trees    treeCache
	traced   atomic.Pointer[traced]
	turns    chan struct{}
	editing  sync.Mutex
}

// New makes a Service for a server.
func New(server *serve.Server) *Service {
	return &Service{Server: server, answers: newAnswerCache(), turns: make(chan struct{}, maxQueries)}
}
