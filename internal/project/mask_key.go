package project

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// MaskKey is the key of `mask: hash`. A head office hands its own to each branch, at the end of the branch's token.
type MaskKey [16]byte

// Fingerprint tells keys apart, and gives none away.
func (k MaskKey) Fingerprint() string { return fmt.Sprintf("%.8x", sha256.Sum256(k[:])) }

// InToken is the text of a token with the key in it.
func (k MaskKey) InToken(token string) string { return token + "_" + hex.EncodeToString(k[:]) }

// HeadOfficeMaskKey reads the key in the branch's token.
func (p *Project) HeadOfficeMaskKey() (key MaskKey, err error) {
	token, err := p.BranchToken()
	if err != nil {
		return key, err
	}
	found, err := hex.DecodeString(token[strings.LastIndex(token, "_")+1:])
	if err != nil || len(found) != len(key) {
		return key, Usage("branch.token_lacks_key", "branch", p.Branch)
	}
	return MaskKey(found), nil
}

// Hashed tells whether a column holds what `mask: hash` has made, here or where it is looked up.
func (f *Feed) Hashed(column string) bool {
	if field, err := f.Field(column); err == nil && field.Masked() {
		return field.Mask.Kind == MaskHash
	}
	return slices.ContainsFunc(f.Lookups, func(lookup *Lookup) bool {
		return slices.ContainsFunc(lookup.Take, func(take Pair) bool { return take.Ours == column && lookup.Dictionary.Hashed(take.Theirs) })
	})
}

// Hashes tells whether any column is Hashed.
func (f *Feed) Hashes() bool {
	return slices.ContainsFunc(f.Fields, func(field *Field) bool { return f.Hashed(field.Name) })
}
