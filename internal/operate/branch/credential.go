package branch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/decant-etl/decant/internal/operate/access"
	"github.com/decant-etl/decant/internal/operate/branch/shipment"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/internal/store/control"
)

// Of is the branch whose token has these rights: a sender's, with that branch alone as its scope.
func Of(p *project.Project, rights control.Rights) (string, bool) {
	names := rights.Scope[project.BranchColumn]
	if len(rights.Scope) != 1 || len(names) != 1 || !slices.Contains(rights.Roles, access.Sender) || !slices.Contains(p.Branches.Names, names[0]) {
		return "", false
	}
	return names[0], true
}

// credential is a valid token of a branch.
type credential struct {
	access.Identity
	key []byte
}

// credentials lists a branch's, oldest first.
func (o Office) credentials(ctx context.Context, branch string) (valid []credential, err error) {
	tokens, err := o.Control.Tokens(ctx, "")
	for _, t := range tokens {
		if name, _ := Of(o.Project, t.Rights); name == branch && access.Valid(t) {
			key, _ := hex.DecodeString(t.Hash) // Issue wrote it
			valid = append(valid, credential{access.Identity{Rights: t.Rights}, key})
		}
	}
	return valid, err
}

// open reads a bundle's manifest, if the bundle is the branch's own and the branch may send that feed.
func (o Office) open(ctx context.Context, branch, file string) (*shipment.Shipment, *unpacker, error) {
	valid, err := o.credentials(ctx, branch)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range valid {
		s := &shipment.Shipment{}
		content, err := openBundle(file, c.key, s)
		switch {
		case errors.Is(err, errForeign):
			continue
		case err != nil:
			return nil, nil, err
		case s.Branch != branch:
			err = refusal("bundle.other_branch", "claimed", s.Branch, "branch", branch)
		case len(c.Feeds) > 0 && !slices.Contains(c.Feeds, s.Feed):
			err = refusal("bundle.feed_forbidden", "feed", s.Feed)
		default:
			return s, content, nil
		}
		return nil, nil, errors.Join(err, content.Close())
	}
	return nil, nil, refusal("bundle.token_replaced", "cause", errForeign)
}

// key seals what this branch and head office send each other. It is the hash by which head office knows the token.
func (o Office) key() ([]byte, error) {
	token, err := o.Project.BranchToken()
	sum := sha256.Sum256([]byte(token))
	return sum[:], err
}
