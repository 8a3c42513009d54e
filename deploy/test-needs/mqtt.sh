# The MQTT broker that the tests start.
have mosquitto || [ -x /usr/sbin/mosquitto ] || [ -x "$cache/mqtt/usr/sbin/mosquitto" ] ||
  apt_install mosquitto || apt_unpack "$cache/mqtt" mosquitto || fail "install mosquitto"
