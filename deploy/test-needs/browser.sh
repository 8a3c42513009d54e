# Chromium, in which the tests use the console.
have chromium || have chromium-browser || have google-chrome || [ -x "$cache/chromium/chromium" ] ||
  apt_install chromium fonts-dejavu-core ||
  unpack_with_fonts "$cache/chromium" chromium usr/lib/chromium/chromium "$libraries/pulseaudio" || fail "install Chromium"
