# LibreOffice, through which a test passes an exported workbook.

# Debian's build names its own folders, so an unpacked copy is told where they are.
unpack_libreoffice() {
  local into=$cache/libreoffice
  unpack_with_fonts "$into" libreoffice-calc-nogui usr/lib/libreoffice/program/soffice usr/lib/libreoffice/program || return 1
  sed -i --follow-symlinks "s|file:///etc/libreoffice/registry|file://$into/usr/lib/libreoffice/share/.registry|g; s|file:///usr/lib/libreoffice|file://$into/usr/lib/libreoffice|" \
    "$into/usr/lib/libreoffice/program/fundamentalrc"
}

have soffice || [ -x "$cache/libreoffice/soffice" ] || apt_install libreoffice-calc-nogui || unpack_libreoffice ||
  fail "install LibreOffice Calc"
