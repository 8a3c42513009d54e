version: "2"
run:
  tests: true
  build-tags: [reference, superset]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilnesserr, unconvert, usetesting]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [mosquitto]
    depguard:
      # Imports run down these tiers, which follow the row's way backwards. Each rule lets a tier be imported
      # only by itself and those above it, so a folder that is not listed is at the bottom, with internal/base.
      rules:
        api:
          files: [$all, "!$test", &api "!**/{cmd/decant,api,internal/bench}/**"]
          deny: [{pkg: github.com/decant-etl/decant/api}]
        server:
          files: [$all, "!$test", *api, &server "!**/{internal/service,internal/serve}/**"]
          deny: [{pkg: github.com/decant-etl/decant/internal/service}, {pkg: github.com/decant-etl/decant/internal/serve}]
        app:
          files: [$all, "!$test", *api, *server, &app "!**/internal/app/**"]
          deny: [{pkg: github.com/decant-etl/decant/internal/app}]
        operate:
          files: [$all, "!$test", *api, *server, *app, &operate "!**/internal/operate/**"]
          deny: [{pkg: github.com/decant-etl/decant/internal/operate}]
        kpi:
          files: [$all, "!$test", *api, *server, *app, *operate, &kpi "!**/{archive,kpi}/**"]
          deny: [{pkg: github.com/decant-etl/decant/archive}, {pkg: github.com/decant-etl/decant/kpi}]
        layers:
          files: [$all, "!$test", *api, *server, *app, *operate, *kpi, &layers "!**/layers/**"]
          deny: [{pkg: github.com/decant-etl/decant/layers}]
        ingest:
          files: [$all, "!$test", *api, *server, *app, *operate, *kpi, *layers, &ingest "!**/ingest/**"]
          deny: [{pkg: github.com/decant-etl/decant/ingest}]
        feed:
          files: [$all, "!$test", *api, *server, *app, *operate, *kpi, *layers, *ingest, &feed "!**/internal/feed/**"]
          deny: [{pkg: github.com/decant-etl/decant/internal/feed}]
        store:
          files: [$all, "!$test", *api, *server, *app, *operate, *kpi, *layers, *ingest, *feed, &store "!**/{internal/store,internal/testenv,deploy/engine}/**"]
          deny: [{pkg: github.com/decant-etl/decant/internal/store}]
        project:
          files: [$all, "!$test", *api, *server, *app, *operate, *kpi, *layers, *ingest, *feed, *store, "!**/{internal/project,examples}/**"]
          deny: [{pkg: github.com/decant-etl/decant/internal/project}]
        gin:
          files: [$all, "!$test", "!**/api/**"]
          deny:
            - pkg: github.com/gin-gonic/gin
        s3:
          files: [$all, "!**/internal/store/objectstore/**"]
          deny:
            - pkg: github.com/minio/minio-go
formatters:
  enable: [gofmt]
