file.wrong_passphrase: 'the passphrase is not the one that it was written with'
