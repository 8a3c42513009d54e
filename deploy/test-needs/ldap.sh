# The OpenLDAP server that the tests start. It is only unpacked, since installing it would start a service that faces the network.
[ -x /usr/sbin/slapd ] || [ -x "$cache/ldap/usr/sbin/slapd" ] || apt_unpack "$cache/ldap" slapd || fail "install slapd"
