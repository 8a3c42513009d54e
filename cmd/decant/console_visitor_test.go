package main

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// addsUser gives the new user's password.
func (u *operator) addsUser(nameAndFlags string) string {
	u.t.Helper()
	return u.does(append([]string{"user", "add"}, strings.Fields(nameAndFlags)...)...).rows("password")[0]
}

// visitor uses the console as a browser without scripts does.
type visitor struct {
	*serving
	http.Client
	csrf string
}

func (s *serving) visitor() *visitor {
	jar, _ := cookiejar.New(nil)
	return &visitor{serving: s, Client: http.Client{Jar: jar}}
}

func (u *operator) logsIn(s *serving, name, flags string) *visitor {
	u.t.Helper()
	v := s.visitor()
	v.csrf = v.posts("/login", "name", name, "password", u.addsUser(name+" "+flags)).is(http.StatusOK).finds(`name="csrf" value="(\w+)"`)
	return v
}

func (v *visitor) sends(method, path, body string, headers ...string) answer {
	v.t.Helper()
	page, err := exchange(v.t, &v.Client, method, v.url+path, body, headers...)
	must(v.t, err)
	if strings.HasPrefix(page.header.Get("Content-Type"), "text/html") {
		page.isSound()
	}
	return page
}

func (v *visitor) opens(path string) answer {
	v.t.Helper()
	return v.sends(http.MethodGet, path, "")
}

// posts sends pairs of name and value. The name "file" takes "NAME\nCONTENT".
func (v *visitor) posts(path string, fields ...string) answer {
	v.t.Helper()
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for pair := range slices.Chunk(append(fields, "csrf", v.csrf), 2) {
		name, content, _ := strings.Cut(pair[1], "\n")
		if pair[0] == "file" {
			file, _ := form.CreateFormFile("file", name)
			_, _ = io.WriteString(file, content)
		} else {
			_ = form.WriteField(pair[0], pair[1])
		}
	}
	_ = form.Close()
	return v.sends(http.MethodPost, path, body.String(), "Content-Type", form.FormDataContentType())
}

// follows opens the link that has this text.
func (v *visitor) follows(from answer, text string) answer {
	v.t.Helper()
	return v.opens(from.finds(`<a [^>]*href="([^"#]*)[^>]*>` + regexp.QuoteMeta(text) + `</a>`))
}

// isSound demands of every page what the policy and a screen reader need, and that no data became markup.
func (page answer) isSound() {
	page.t.Helper()
	if !strings.HasPrefix(page.header.Get("Content-Security-Policy"), "default-src 'none'") {
		page.t.Errorf("%s has no strict policy", page.args)
	}
	page.hides(markup, "<b>'; DROP", "ZgotmplZ", "%!", "6222020000001234")
	root, _ := html.Parse(strings.NewReader(page.stdout))
	for n := range root.Descendants() {
		attributes := map[string]string{}
		for _, a := range n.Attr {
			attributes[a.Key] = a.Val
			address, _ := url.Parse(a.Val)
			if a.Key == "style" || strings.HasPrefix(a.Key, "on") || (a.Key == "src" || a.Key == "href") && (address == nil || address.Host != "") {
				page.t.Errorf("%s has <%s %s=%q>", page.args, n.Data, a.Key, a.Val)
			}
		}
		control := n.Type == html.ElementNode && slices.Contains([]string{"input", "select", "textarea"}, n.Data) && attributes["type"] != "hidden"
		if control && n.Parent.Data != "label" && attributes["aria-label"] == "" && !strings.Contains(page.stdout, `for="`+attributes["id"]+`"`) {
			page.t.Errorf("%s: the control %v has no label", page.args, attributes)
		}
	}
}
