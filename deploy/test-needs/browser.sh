# Chromium, in which the tests use the console.

unpack_chromium() {
  local into=$cache/chromium
  apt_unpack "$into" chromium fonts-dejavu-core || return 1
  echo '<fontconfig><dir>/usr/share/fonts</dir><dir prefix="relative">usr/share/fonts</dir><cachedir prefix="xdg">fontconfig</cachedir></fontconfig>' >"$into/fonts.conf"
  cat >"$into/chromium" <<SCRIPT
#!/bin/sh
FONTCONFIG_FILE="$into/fonts.conf" LD_LIBRARY_PATH="$into/$libraries:$into/$libraries/pulseaudio" exec "$into/usr/lib/chromium/chromium" "\$@"
SCRIPT
  chmod +x "$into/chromium"
}

have chromium || have chromium-browser || have google-chrome || [ -x "$cache/chromium/chromium" ] ||
  apt_install chromium fonts-dejavu-core || unpack_chromium || fail "install Chromium"
