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
      # Imports run one way: cmd, then kpi, layers, ingest, and the lower internal packages.
      rules:
        lower:
          files: ["**/internal/{dropfolder,project,control,warehouse,embedded,export,stores,objectstore}/**", "!$test"]
          deny:
            - pkg: github.com/decant-etl/decant/ingest
            - pkg: github.com/decant-etl/decant/layers
            - pkg: github.com/decant-etl/decant/kpi
        ingest:
          files: ["**/ingest/**", "!$test"]
          deny:
            - pkg: github.com/decant-etl/decant/layers
            - pkg: github.com/decant-etl/decant/kpi
        archive:
          files: ["**/{ingest,layers,kpi}/**", "**/internal/{project,control,warehouse,embedded,export,stores,objectstore}/**", "!$test"]
          deny:
            - pkg: github.com/decant-etl/decant/archive
        s3:
          files: ["$all", "!**/internal/objectstore/**"]
          deny:
            - pkg: github.com/minio/minio-go
        layers:
          files: ["**/layers/**", "!$test"]
          deny:
            - pkg: github.com/decant-etl/decant/kpi
formatters:
  enable: [gofmt]
