# LibreOffice, through which a test passes an exported workbook.

# Debian's build names its own folders, so an unpacked copy is told where they are.
unpack_libreoffice() {
  local into=$cache/libreoffice
  apt_unpack "$into" libreoffice-calc-nogui || return 1
  sed -i --follow-symlinks "s|file:///etc/libreoffice/registry|file://$into/usr/lib/libreoffice/share/.registry|g; s|file:///usr/lib/libreoffice|file://$into/usr/lib/libreoffice|" \
    "$into/usr/lib/libreoffice/program/fundamentalrc"
  cat >"$into/soffice" <<SCRIPT
#!/bin/sh
LD_LIBRARY_PATH="$into/usr/lib/libreoffice/program:$into/$libraries" exec "$into/usr/lib/libreoffice/program/soffice" "\$@"
SCRIPT
  chmod +x "$into/soffice"
}

have soffice || [ -x "$cache/libreoffice/soffice" ] || apt_install libreoffice-calc-nogui || unpack_libreoffice ||
  fail "install LibreOffice Calc"
