package notify

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/decant-etl/decant/internal/project"
)

func TestAMailServerOfAnUnknownAuthorityLeadsToCAFile(t *testing.T) {
	server := httptest.NewTLSServer(nil) // the handshake fails before any protocol is spoken
	defer server.Close()
	p := &project.Project{Zone: time.UTC, Connections: map[string]project.Connection{"mail": {URL: "smtps://" + server.Listener.Addr().String()}}}
	err := Send(t.Context(), p, project.Channel{Connection: "mail", From: "decant@bank.example", To: []string{"li@bank.example"}}, Message{}, time.Now())
	if err == nil || !strings.Contains(err.Error(), "`ca_file`") {
		t.Errorf("the error is %v", err)
	}
}
