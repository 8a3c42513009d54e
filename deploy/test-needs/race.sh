# A C compiler, with which Go links its race detector.
have gcc || apt_install gcc libc6-dev || fail "install gcc"
