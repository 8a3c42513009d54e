# docker-compose, with which a test reads docker-compose.yml, and curl for its health checks. No container engine is needed.
[ -x "$cache/compose/bin/docker-compose" ] || conda_install compose docker-compose ||
  fail "install micromamba, with which this script fetches docker-compose"
have curl || [ -x "$cache/curl/bin/curl" ] || apt_install curl || conda_install curl curl || fail "install curl"
