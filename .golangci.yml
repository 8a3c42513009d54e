version: "2"
run:
  tests: true
  build-tags: [reference]
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nilnesserr, unconvert, usetesting]
  settings:
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [mosquitto]
    depguard:
      # Imports run one way. Each rule names a tier, and exempts only that tier and those above it,
      # so a package that is not listed is at the bottom.
      rules:
        api:
          files: [$all, "!$test", &top "!**/{cmd/decant,api,internal/bench}/**"]
          deny:
            - pkg: github.com/decant-etl/decant/api
        upper:
          files: [$all, "!$test", *top, &upper "!**/internal/{access,branch,catalogue,conform,desk,draft,jobs,notify,probe,serve,status}/**"]
          deny:
            - pkg: github.com/decant-etl/decant/internal/access
            - pkg: github.com/decant-etl/decant/internal/branch
            - pkg: github.com/decant-etl/decant/internal/catalogue
            - pkg: github.com/decant-etl/decant/internal/conform
            - pkg: github.com/decant-etl/decant/internal/desk
            - pkg: github.com/decant-etl/decant/internal/draft
            - pkg: github.com/decant-etl/decant/internal/jobs
            - pkg: github.com/decant-etl/decant/internal/notify
            - pkg: github.com/decant-etl/decant/internal/probe
            - pkg: github.com/decant-etl/decant/internal/serve
            - pkg: github.com/decant-etl/decant/internal/status
        kpi:
          files: [$all, "!$test", *top, *upper, &kpi "!**/{archive,kpi}/**"]
          deny:
            - pkg: github.com/decant-etl/decant/archive
            - pkg: github.com/decant-etl/decant/kpi
        layers:
          files: [$all, "!$test", *top, *upper, *kpi, &layers "!**/{layers,internal/stream}/**"]
          deny:
            - pkg: github.com/decant-etl/decant/layers
            - pkg: github.com/decant-etl/decant/internal/stream
        ingest:
          files: [$all, "!$test", *top, *upper, *kpi, *layers, "!**/ingest/**"]
          deny:
            - pkg: github.com/decant-etl/decant/ingest
        gin:
          files: [$all, "!$test", "!**/api/**"]
          deny:
            - pkg: github.com/gin-gonic/gin
        s3:
          files: [$all, "!**/internal/objectstore/**"]
          deny:
            - pkg: github.com/minio/minio-go
formatters:
  enable: [gofmt]
