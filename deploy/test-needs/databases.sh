# The source databases that the tests start. Without root they are unpacked into the user's cache, where the tests look.
unpacked=$cache/databases
have mariadb-install-db && [ -x /usr/sbin/mariadbd ] && have mdb-export || [ -x "$unpacked/usr/sbin/mariadbd" ] ||
  apt_install mariadb-server-core mariadb-client-core mdbtools ||
  apt_unpack "$unpacked" mariadb-server-core mariadb-client-core mdbtools ||
  fail "install MariaDB's server programs and mdbtools"
