// Package console is Decant in a browser. It renders pages on the server, and does all else through the service.
package console

import (
	"embed"
	"net/http"
	"path"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/operate/access/directory"
	"github.com/decant-etl/decant/internal/service"
)

//go:embed pages static words
var embedded embed.FS

// policy lets a page use this server's stylesheet and script, and the charts that it carries itself.
const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"

type handler func(*request) error

// page is an address with what can be done there. An action is posted to the address with its name added.
// When it fails, the page is shown again with the reason and with all that was typed.
type page struct {
	path    string
	show    handler
	actions actions
}

type actions map[string]handler

type console struct {
	service          *service.Service
	forms            *upload.Gate
	origins          http.CrossOriginProtection
	users, strangers *keeper
}

// Mount adds the console's routes. The API's description is for its reference page.
// It gives the answer to any other address: an action's leads to its page, and the rest to a page that says so.
func Mount(router *gin.Engine, d *service.Service, api *huma.OpenAPI) (astray gin.HandlerFunc) {
	s := &console{service: d, forms: upload.NewGate(maxTypedForm, formTimeout), users: newKeeper(), strangers: newKeeper()}
	group := router.Group("/", secure)
	group.GET("/console.css", s.open(asset("console.css")))
	group.GET(loginPath, s.open(showLogin))
	group.POST(loginPath, s.open(s.logIn))
	group.GET(oidcPath, s.open(s.beginOIDC))
	group.GET(directory.CallbackPath, s.open(s.finishOIDC))
	for _, p := range []page{
		{"/console.js", asset("console.js"), nil},
		{"/", showToday, actions{"load": loadFeed, "mend": mendFeed, "build": buildModel, "logout": logOut}},
		{"/batches", showBatches, nil},
		{"/batches/:id", showBatch, actions{"undo": undoBatch, "release": releaseBatch, "discard": discardBatch, "reload": reloadBatch}},
		{"/approvals", showApprovals, nil},
		{"/approvals/:id", showApproval, actions{"approve": approveRequest, "decline": declineRequest}},
		{"/upload", showUpload, actions{"send": uploadFile}},
		{"/rows/:name", showFeedRows, nil},
		{"/batches/:id/rows", showBatchRows, nil},
		{"/days", showDays, actions{"load": loadDay}},
		{"/rejects", showRejects, actions{"replay": replayRejects, "replay-all": replayFeed, "dismiss": dismissRejects, "upload": replayWorksheet}},
		{worksheetPath, downloadWorksheet, nil},
		{"/quality", showQuality, nil},
		{"/rejects/:feed/:id", showReject, actions{"fix": fixReject, "dismiss": dismissReject}},
		{"/reports", showReports, nil},
		{"/reports/:name", showReport, nil},
		{"/kpis", showKPIs, nil},
		{"/kpis/:name", showKPI, nil},
		{"/alerts", showAlerts, nil},
		{"/models", showModels, actions{"build": buildModel, "test": testModels}},
		{"/sql", showSQL, actions{"run": runSQL, "model": makeModelOfSQL}},
		{"/jobs", showJobs, nil},
		{"/jobs/:name", showJob, actions{"run": startJob, "pause": pauseJob}},
		{"/runs/:id", showRun, actions{"resume": resumeRun, "cancel": cancelRun}},
		{"/catalogue", showCatalogue, nil},
		{"/catalogue/feeds/:name", showCatalogueFeed, nil},
		{"/catalogue/kpis/:name", showCatalogueKPI, nil},
		{"/connections", showConnections, actions{"test": testConnection, "add": addConnection}},
		{"/files", showFiles, nil},
		{"/standard", showStandard, actions{"publish": publishStandard, "pull": pullStandard}},
		{"/files/schema", downloadSchema, nil},
		{"/plan", showPlan, actions{"rebuild": rebuildFeed, "drop": dropFeed}},
		{"/editor", showEditor, actions{"check": checkFile, "sample": trySample, "match": applyMatching, "step": checkFile, "save": saveFile, "remove": removeFile}},
		{modelEditorPath, showModelEditor, actions{"check": checkModel, "preview": previewModel, "save": saveModel, "remove": removeModel}},
		{"/dictionaries", showDictionaries, nil},
		{"/dictionaries/:name", showDictionary, actions{"edit": editEntry}},
		{"/dictionaries/:name/history", showRevisions, nil},
		{"/archive", showArchive, actions{"restore": restoreMonths}},
		{"/users", showUsers, actions{"save": saveUser, "remove": removeUser}},
		{"/tokens", showTokens, actions{"issue": issueToken, "revoke": revokeToken}},
		{"/audit", showAudit, nil},
		{"/account", showAccount, actions{"password": changePassword, "issue": issueOwnToken, "revoke": revokeToken}},
		{"/reference", showReference(api), nil},
	} {
		group.GET(p.path, s.admitted(p.show, nil))
		for name, action := range p.actions {
			group.POST(path.Join(p.path, name), s.admitted(action, p.show))
		}
	}
	lost := s.admitted(func(r *request) error {
		if r.Method == http.MethodGet && r.gin.Writer.Status() == http.StatusMethodNotAllowed {
			return r.redirect(changed(path.Dir(r.here), r.query))
		}
		return service.AsNotFound(message.Plain(r.t("There is no such page")))
	}, nil)
	return func(c *gin.Context) {
		secure(c)
		lost(c)
	}
}

func secure(c *gin.Context) {
	c.Header("Content-Security-Policy", policy)
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cache-Control", "no-store")
}

func asset(name string) handler {
	return func(r *request) error {
		// A page asks for it under the digest of its content, so it can be kept.
		r.gin.Header("Cache-Control", "private, max-age=86400")
		http.ServeFileFS(r.gin.Writer, r.Request, embedded, "static/"+name)
		return nil
	}
}
