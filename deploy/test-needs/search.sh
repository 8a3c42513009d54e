# OpenSearch, which the tests start, with its Java. Debian has none.
[ -d "$cache/opensearch/conda-meta" ] || conda_install opensearch opensearch=3.5.0 ||
  fail "install micromamba, with which this script fetches OpenSearch"
