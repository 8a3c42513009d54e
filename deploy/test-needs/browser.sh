# Chromium, in which the tests use the console.

unpack_chromium() {
  local into=$cache/chromium
  apt_unpack "$into" chromium || return 1
  cat >"$into/chromium" <<SCRIPT
#!/bin/sh
LD_LIBRARY_PATH="$into/$libraries:$into/$libraries/pulseaudio" exec "$into/usr/lib/chromium/chromium" "\$@"
SCRIPT
  chmod +x "$into/chromium"
}

have chromium || have chromium-browser || have google-chrome || [ -x "$cache/chromium/chromium" ] ||
  apt_install chromium fonts-dejavu-core || unpack_chromium || fail "install Chromium"
