# The FTP and SFTP servers that the tests start. They are only unpacked, since installing them would start services that face the network.
for needed in vsftpd:vsftpd sshd:openssh-server; do
  [ -x "/usr/sbin/${needed%:*}" ] || [ -x "$cache/drops/usr/sbin/${needed%:*}" ] || apt_unpack "$cache/drops" "${needed#*:}" ||
    fail "install ${needed#*:}"
done
