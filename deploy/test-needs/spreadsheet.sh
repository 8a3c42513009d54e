# LibreOffice, through which a test passes an exported workbook.
have soffice || [ -x "$cache/libreoffice/usr/lib/libreoffice/program/soffice" ] || apt_install libreoffice-calc-nogui ||
  apt_unpack "$cache/libreoffice" libreoffice-calc-nogui || fail "install LibreOffice Calc"
