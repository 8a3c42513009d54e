package main

import (
	"net/url"
	"os"
	"strings"

	"github.com/decant-etl/decant/archive"
	"github.com/decant-etl/decant/internal/project"
)

// readSecretFiles completes the environment from the files that it names. A secret that it has already wins.
func readSecretFiles() error {
	for _, store := range []string{"DECANT_CLICKHOUSE", "DECANT_CLICKHOUSE_READER", "DECANT_POSTGRES", "DECANT_ARCHIVE", "DECANT_COPY"} {
		address, err := url.Parse(os.Getenv(store + "_URL"))
		if err != nil || address.User == nil {
			continue // no account; a wrong address is reported where it is used
		} else if _, given := address.User.Password(); given {
			continue
		}
		err = setFromFile(store+"_URL", store+"_PASSWORD_FILE", func(password string) string {
			address.User = url.UserPassword(address.User.Username(), password)
			return address.String()
		})
		if err != nil {
			return err
		}
	}
	if os.Getenv(archive.PassphraseVariable) != "" {
		return nil
	}
	return setFromFile(archive.PassphraseVariable, archive.PassphraseVariable+"_FILE", func(passphrase string) string { return passphrase })
}

func setFromFile(variable, fileVariable string, value func(secret string) string) error {
	path := os.Getenv(fileVariable)
	if path == "" {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return project.Usage("command.secret_file_unreadable", "variable", fileVariable, "cause", err)
	}
	return os.Setenv(variable, value(strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n")))
}
