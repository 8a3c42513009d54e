package console

import (
	"cmp"
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/gin-gonic/gin/binding"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/service"
)

// pageSize is how many rows a table shows at a time.
const pageSize = 50

// request is one request to a page or to one of its actions.
type request struct {
	*http.Request
	*language
	// admitted is nil until somebody has logged in, and secret is then that of the session.
	user   *service.Request
	secret string

	console *console
	gin     *gin.Context
	ctx     context.Context
	// here and query are the page's address, also during an action.
	here  string
	query url.Values
	// form has the values of the controls: those that were posted, or for a page itself its query.
	form    url.Values
	status  int
	notices []notice
	// labels has the words for the codes on the page, by feed. tabled is the feed whose rows its table has.
	labels map[string]labels
	tabled string
	// filledIn is set if form has what a person has typed, and refusals then has the reasons why that was not taken, in English.
	filledIn bool
	refusals []string
	// once is set for a page with a secret, which a reload must not show again.
	once bool
}

func (s *console) newRequest(c *gin.Context) *request {
	r := &request{Request: c.Request, console: s, gin: c, ctx: c.Request.Context(), here: c.Request.URL.EscapedPath(), query: url.Values{}, status: http.StatusOK}
	if r.filledIn = r.Method == http.MethodPost; r.filledIn && r.here != loginPath {
		r.here = path.Dir(r.here)
	}
	for name, values := range r.URL.Query() {
		if values = filled(values); len(values) > 0 {
			r.query[name] = values
		}
	}
	// A form has two controls for what an address writes as one condition.
	r.chooseLanguage()
	column, value := r.query.Get("column"), r.query.Get("value")
	if column != "" {
		r.query.Add("where", column+"="+value)
	}
	for _, name := range []string{"column", "value", "lang", shownParameter} {
		r.query.Del(name)
	}
	if r.form = maps.Clone(r.query); column == "" && value != "" {
		r.form.Set("value", value)
		r.notices = []notice{{Tone: bad, Text: r.t("Choose the column in which to look for %q. The rows below are not narrowed by it.", value)}}
	}
	return r
}

func filled(values []string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" })
}

// typed is a control's value, with the line ends that a browser sends made plain.
func (r *request) typed(name string) string {
	return strings.ReplaceAll(r.form.Get(name), "\r\n", "\n")
}

// word is a control's value without the space around it.
func (r *request) word(name string) string { return strings.TrimSpace(r.form.Get(name)) }

// ticks are the values of a group of boxes. Each group also sends an empty one, to tell none from not sent.
func (r *request) ticks(name string) []string { return filled(r.form[name]) }

// preset gives a control its value, unless it was posted with one. So no link can put other text in its place.
func (r *request) preset(name string, values ...string) {
	if !r.filledIn || !r.form.Has(name) {
		r.form[name] = values
	}
}

// id is the number in the page's path. Nothing has the number 0, which stands for any other text.
func (r *request) id() int64 {
	id, _ := strconv.ParseInt(r.gin.Param("id"), 10, 64)
	return id
}

// number reads a control that may be left empty.
func (r *request) number(name string) (int, error) {
	n, err := strconv.ParseUint(cmp.Or(r.word(name), "0"), 10, 31)
	if err != nil {
		return 0, project.AsUsage(message.Plain(r.t("%q is not a whole number.", r.word(name))))
	}
	return int(n), nil
}

type pagedQuery interface{ Paging() *service.Page }

// bind fills one of the service's queries from the address.
func (r *request) bind(q pagedQuery) error {
	if err := binding.MapFormWithTag(q, r.query, "query"); err != nil {
		return project.AsUsage(message.Plain(r.t("This address has a value that cannot be read: %v", err)))
	}
	q.Paging().Limit = pageSize
	if !slices.Contains([]string{"", "csv", "xlsx"}, q.Paging().Format) {
		return project.AsUsage(message.Plain(r.t("A download is either csv or xlsx.")))
	}
	return nil
}

func (r *request) feedNames() (names []string) {
	for _, feed := range r.user.Feeds() {
		names = append(names, feed.Name)
	}
	return names
}

// upload gives work the file that came with the form.
func (r *request) upload(work func(name string, content io.Reader) error) error {
	file, header, err := r.FormFile("file")
	if err != nil {
		return project.AsUsage(message.Plain(r.t("Choose a file first.")))
	}
	defer func() { _ = file.Close() }()
	return work(header.Filename, file)
}
