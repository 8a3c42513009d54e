//go:build superset

package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// supersetServer is Apache Superset on loopback, with an admin logged in.
type supersetServer struct {
	t                *testing.T
	home, url, token string
}

func (s *stack) startsSuperset() *supersetServer {
	address, password := freeAddress(s.t), rand.Text()
	server := &supersetServer{t: s.t, home: s.t.TempDir(), url: "http://" + address}
	config, err := filepath.Abs("testdata/superset_config.py")
	must(s.t, err)
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(cachedProgram("superset/bin/superset"), args...)
		cmd.Dir, cmd.SysProcAttr = server.home, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
		cmd.Env = []string{
			"FLASK_APP=superset", "HOME=" + server.home, "SUPERSET_HOME=" + server.home, "SUPERSET_CONFIG_PATH=" + config,
			"TEST_SECRET_KEY=" + password, "PYTHONDONTWRITEBYTECODE=1",
		}
		return cmd
	}
	s.completes(command("db", "upgrade"))
	s.completes(command("init"))
	s.completes(command("fab", "create-admin", "--username", "admin", "--password", password, "--firstname", "a", "--lastname", "a", "--email", "admin@example.com"))
	log := s.keeps(command("run", "--host", "127.0.0.1", "--port", portOf(address)))
	eventually(s.t, "Superset listens", func() bool { return strings.Contains(log.String(), "Running on") })
	server.token = askSuperset[struct {
		Token string `json:"access_token"`
	}](server, "POST /security/login", `{"provider": "db", "username": "admin", "password": "`+password+`"}`).Token
	return server
}

func (s *supersetServer) sends(route, kind string, body io.Reader) (status int, answer []byte) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.url+"/api/v1"+path, body)
	must(s.t, err)
	request.Header.Set("Content-Type", kind)
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	answer, err = io.ReadAll(response.Body)
	must(s.t, err)
	return response.StatusCode, answer
}

func askSuperset[T any](s *supersetServer, route, body string) (answer T) {
	s.t.Helper()
	status, text := s.sends(route, "application/json", strings.NewReader(body))
	if status != http.StatusOK {
		s.t.Fatalf("%s %s: %d %s", route, body, status, text)
	}
	must(s.t, json.Unmarshal(text, &answer))
	return answer
}

// imports sends a bundle as the dialog under Datasets does.
func (s *supersetServer) imports(file, passwords string) (status int, answer []byte) {
	s.t.Helper()
	bundle, err := os.ReadFile(file)
	must(s.t, err)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, err := form.CreateFormFile("formData", filepath.Base(file))
	must(s.t, err)
	_, err = part.Write(bundle)
	must(s.t, err)
	must(s.t, form.WriteField("passwords", passwords))
	must(s.t, form.WriteField("overwrite", "true"))
	must(s.t, form.Close())
	return s.sends("POST /dataset/import/", form.FormDataContentType(), &body)
}

// turnedTo lists the hosts that any of Superset's processes has looked up or called.
func (s *supersetServer) turnedTo() []string {
	hosts, err := os.ReadFile(filepath.Join(s.home, "hosts"))
	must(s.t, err)
	return slices.Compact(slices.Sorted(strings.FieldsSeq(string(hosts))))
}
