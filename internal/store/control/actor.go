package control

import (
	"context"
	"fmt"
	"strings"
)

// tokenUsers is SQL for the owner and the makers of the token that an actor names. It is empty for any other actor.
func tokenUsers(actor string) string {
	return fmt.Sprintf(`ARRAY(SELECT DISTINCT person FROM tokens, unnest(makers || owner) AS person
		WHERE starts_with(%[1]s, 'token ') AND name = substr(%[1]s, 7) AND person != '' ORDER BY 1)`, actor)
}

// WithUsers spells an actor for people, as in "token excel (wang)". Anybody can choose a token's name, so that alone says little.
func WithUsers(actor string, users []string) string {
	if len(users) == 0 {
		return actor
	}
	return fmt.Sprintf("%s (%s)", actor, strings.Join(users, ", "))
}

// ActorInFull is WithUsers for the users that the store has for the actor.
func (s *Store) ActorInFull(ctx context.Context, actor string) (string, error) {
	var users []string
	err := s.pool.QueryRow(ctx, `SELECT `+tokenUsers("$1"), storable(actor)).Scan(&users)
	return WithUsers(actor, users), err
}
