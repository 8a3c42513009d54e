package archive

import (
	"context"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/decant-etl/decant/internal/base/message"
	"github.com/decant-etl/decant/internal/base/sealed"
	"github.com/decant-etl/decant/internal/project"
)

// PassphraseVariable names the environment variable that has the backups' passphrase.
const PassphraseVariable = "DECANT_BACKUP_PASSPHRASE"

func checkPassphrase(passphrase string) error {
	const shortest = 12
	if utf8.RuneCountInString(passphrase) < shortest {
		return project.Usage("backup.passphrase_needed", "variable", PassphraseVariable, "length", shortest)
	}
	return nil
}

// PassphraseChange is nil unless the backup is under another passphrase than those before, and nobody has confirmed that.
func (b Backup) PassphraseChange() error {
	if b.FormerKey == nil {
		return nil
	}
	return message.Error("backup.passphrase_changed", "backup", b.ID, "variable", PassphraseVariable)
}

// predecessor is the newest backup of b's origin, or else the one that its installation was restored from. It may be empty.
func (s backupStore) predecessor(ctx context.Context, b Backup) (Backup, error) {
	last, err := s.newestOf(ctx, b.Origin)
	if err != nil || last.ID != "" || len(b.Ancestors) == 0 {
		return last, err
	}
	if last, err = s.manifest(ctx, slices.Max(slices.Collect(maps.Values(b.Ancestors)))); damaged(err) {
		return Backup{}, nil
	}
	return last, err
}

// unlock gives the backup's key, or nil under another passphrase, and the FormerKey of the backup that follows it.
func (b Backup) unlock(passphrase string) (key sealed.Key, former []byte) {
	if b.Key == nil {
		return nil, nil
	} else if key, err := sealed.UnwrapKey(b.Key, passphrase); err == nil {
		return key, b.FormerKey
	} else if b.FormerKey == nil {
		return nil, b.Key
	} else if _, err := sealed.UnwrapKey(b.FormerKey, passphrase); err == nil {
		return nil, nil
	}
	return nil, b.FormerKey
}
