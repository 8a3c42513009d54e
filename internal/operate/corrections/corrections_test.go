package corrections_test

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/mail"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	"github.com/xuri/excelize/v2"
	"gotest.tools/v3/assert"

	"github.com/decant-etl/decant/internal/app/apptest"
	"github.com/decant-etl/decant/internal/operate/corrections"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/testenv"
	"github.com/decant-etl/decant/layers/rejects"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// postOffice keeps each mail as its recipient, its subject, and the order and due date of each row of its workbook.
type postOffice struct {
	mu      sync.Mutex
	mails   []string
	refused string
}

func (*postOffice) Reset()                               {}
func (*postOffice) Logout() error                        { return nil }
func (*postOffice) Mail(string, *smtp.MailOptions) error { return nil }

func (p *postOffice) Rcpt(to string, _ *smtp.RcptOptions) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if to == p.refused {
		return errors.New("mailbox full")
	}
	return nil
}

func (p *postOffice) Data(r io.Reader) error {
	letter, err := mail.ReadMessage(r)
	if err != nil {
		return err
	}
	subject, _ := new(mime.WordDecoder).DecodeHeader(letter.Header.Get("Subject"))
	_, parameters, _ := mime.ParseMediaType(letter.Header.Get("Content-Type"))
	form := multipart.NewReader(letter.Body, parameters["boundary"])
	part, err := form.NextPart()
	for err == nil && part.FileName() == "" {
		part, err = form.NextPart()
	}
	if err != nil {
		return err
	}
	book, err := excelize.OpenReader(base64.NewDecoder(base64.StdEncoding, part))
	if err != nil {
		return err
	}
	var orders []string
	for _, sheet := range book.GetSheetList() {
		rows, _ := book.GetRows(sheet)
		for _, row := range rows[1:] {
			orders = append(orders, row[3]+"@"+row[2])
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.mails = append(p.mails, fmt.Sprint(letter.Header.Get("To"), " ", subject, " ", orders))
	return nil
}

// takes gives the mails since it was last called, and from then on refuses an address.
func (p *postOffice) takes(refused string) (mails []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	mails, p.mails, p.refused = p.mails, nil, refused
	slices.Sort(mails)
	return mails
}

func TestEachOrganisationGetsItsOwnRejectsOnceAndIsRemindedOfThem(t *testing.T) {
	t.Parallel()
	post := &postOffice{}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	assert.NilError(t, err)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return post, nil }))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { _ = server.Close() })

	const job = "steps:\n- send_rejects: {feed: orders, for_each: till, remind: 2d, send: [{connection: mail, to: {dictionary: tills, column: email}}]%s}"
	s, loaded := apptest.NewShop(t, "key: id"), time.Date(2024, 3, 10, 12, 0, 0, 0, time.UTC)
	s.Now = loaded
	s.Change(testenv.Files{
		"decant.yaml": fmt.Sprintf("connections: {mail: {url: 'smtp://%s'}}", listener.Addr()),
		"dictionaries/tills.yaml": `columns: [{name: till, type: string}, {name: name, type: string}, {name: email, type: string}]
key: till
label_column: name
rows: [[A, 东湖, a@example.com], [B, West, b@example.com], [C, North, ""]]`,
		"jobs/j.yaml": fmt.Sprintf(job, ""),
	})
	sends := func(day int) error {
		step := s.Project.Jobs[slices.IndexFunc(s.Project.Jobs, func(j *project.Job) bool { return j.Name == "j" })].Steps[0]
		_, err := corrections.Mailer{RejectSending: step.SendRejects, Feed: s.Orders, Control: s.Stores.Control, Rows: s.Loader.Rows}.SendDue(t.Context(), loaded.AddDate(0, 0, day))
		return err
	}
	gets := func(day int, want ...string) {
		t.Helper()
		assert.NilError(t, sends(day))
		assert.DeepEqual(t, post.takes(""), want)
	}
	s.Load("1,2024-03-02,5,A", "2,2024-03-02,x, A ", "1,2024-03-02,5,A", "3,2024-03-02,0,A", "1,2024-03-02,6,B", "4,2024-03-02,x,C", "5,2024-03-02,5,")

	t.Log("the conflict of B comes without the row of A that it repeats")
	post.takes("a@example.com")
	err = sends(0)
	assert.ErrorContains(t, err, "mailbox full")
	assert.ErrorContains(t, err, "went to nobody: 2; their till is unknown or has no address (C)")
	assert.DeepEqual(t, post.takes(""), []string{"<b@example.com> Rows to correct: orders, West [1@2024-03-17]"})

	s.Change(testenv.Files{"jobs/j.yaml": fmt.Sprintf(job, ", rest: [{connection: mail, to: ops@example.com}]")})
	gets(0, "<a@example.com> Rows to correct: orders, 东湖 [2@2024-03-17]", "<ops@example.com> Rows to correct: orders, no known organisation or address [4@2024-03-17 5@2024-03-17]")
	gets(0)

	t.Log("a reject that fails again is no news, unless it has come to another organisation")
	s.Now = loaded.AddDate(0, 0, 3)
	s.Load("6,2024-03-02,x,A")
	_, err = s.Loader.Replay(t.Context(), s.Orders, rejects.Filter{}, "")
	assert.NilError(t, err)
	assert.NilError(t, s.Loader.Rejects.List(t.Context(), s.Orders, rejects.Filter{}, func(r *rejects.Reject) (err error) {
		switch r.Values["id"] {
		case "4":
			_, err = s.Loader.Fix(t.Context(), s.Orders, rejects.Filter{}, r.ID, 0, map[string]string{"till": "B"})
		case "5":
			_, _, err = s.Loader.Dismiss(t.Context(), s.Orders, rejects.Filter{IDs: []string{r.ID}}, "")
		}
		return err
	}))
	gets(3, "<a@example.com> Rows to correct: orders, 东湖 [6@2024-03-20]", "<b@example.com> Rows to correct: orders, West [4@2024-03-17]")

	reminders := []string{"<a@example.com> Overdue rows to correct: orders, 东湖 [2@2024-03-17 6@2024-03-20]", "<b@example.com> Overdue rows to correct: orders, West [4@2024-03-17 1@2024-03-17]"}
	gets(7)
	gets(8, reminders...)
	gets(9)
	gets(10, reminders...)
}
