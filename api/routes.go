package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"github.com/decant-etl/decant/api/internal/upload"
	"github.com/decant-etl/decant/internal/service"
)

// newRoutes adds the API, and gives its description.
func newRoutes(router *gin.Engine, d *service.Service) *huma.OpenAPI {
	config := huma.DefaultConfig("Decant", "1")
	config.OpenAPIPath, config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", "", nil
	config.Servers = []*huma.Server{{URL: prefix}}
	config.Info.Description = "Each operation names its least role in " + roleExtension + ". An operator is also an analyst, a regulator and a sender, and an admin is all."
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{
		"bearer": {Type: "http", Scheme: "bearer"},
		"basic":  {Type: "http", Scheme: "basic", Description: "Any user name, with the token as password."},
	}
	config.Security = []map[string][]string{{"bearer": {}}, {"basic": {}}}
	group := router.Group(prefix, authenticate(d.Server))
	api, gate := humagin.NewWithGroup(router, group, config), upload.NewGate(maxJSONBody, uploadTimeout)
	for _, part := range []struct {
		tag string
		add func(*routes)
	}{{"KPIs", addKPIs}, {"Reports", addReports}, {"Rejects", addRejects}, {"Batches", addBatches}, {"Models", addModels}, {"Dictionaries", addDictionaries}, {"Approvals", addApprovals}, {"Branches", addBranches}, {"Operations", addOperations}, {"Administration", addAdministration}} {
		part.add(&routes{api, d, gate, part.tag})
	}
	group.POST("/feeds/:name/records", newReceiver(d).receive)
	api.OpenAPI().AddOperation(describeRecords(api.OpenAPI().Components.Schemas))
	group.GET("/openapi.json", func(c *gin.Context) { c.JSON(http.StatusOK, api.OpenAPI()) })
	return api.OpenAPI()
}

type byName struct {
	Name string `path:"name"`
}

type byID struct {
	ID int64 `path:"id"`
}

// sent is a request with a body, to something named.
type sent[T any] struct {
	Name string `path:"name"`
	Body T
}
