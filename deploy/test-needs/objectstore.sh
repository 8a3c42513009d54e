# SeaweedFS, the S3 server that the tests start. Debian has none.
have weed || [ -x "$cache/seaweedfs/bin/weed" ] || conda_install seaweedfs seaweedfs ||
  fail "install SeaweedFS (weed), or micromamba, with which this script fetches it"
