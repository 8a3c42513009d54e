package service

import (
	"context"
	"sync"

	"github.com/decant-etl/decant/internal/app"
	"github.com/decant-etl/decant/internal/project"
	"github.com/decant-etl/decant/layers/query"
)

// Covered gives a scope with all that lies below its values, as the hierarchies stand now.
func (s *Service) Covered(ctx context.Context, scope map[string][]string) (map[string][]string, error) {
	site := s.Server.Site()
	if wired := site.App(); wired != nil {
		return s.trees.covered(ctx, wired, scope)
	}
	for column := range scope {
		if site.Project.Hierarchies(column) != nil {
			return nil, ErrStarting
		}
	}
	return scope, nil
}

// treeCache has each hierarchy by its name, for as long as its file and its rows stay as they are.
type treeCache struct{ known sync.Map }

type knownTree struct {
	*query.Tree
	dictionary *project.Feed
	digest     string
}

func (c *treeCache) covered(ctx context.Context, a *app.App, scope map[string][]string) (map[string][]string, error) {
	if len(scope) == 0 {
		return scope, nil
	}
	covered := map[string][]string{}
	for column, tops := range scope {
		var trees []*query.Tree
		for _, dictionary := range a.Project.Hierarchies(column) {
			tree, err := c.tree(ctx, a, dictionary)
			if err != nil {
				return nil, err
			}
			trees = append(trees, tree)
		}
		covered[column] = query.Covered(trees, tops...)
	}
	return covered, nil
}

func (c *treeCache) tree(ctx context.Context, a *app.App, dictionary *project.Feed) (*query.Tree, error) {
	standing, err := a.Stores.Control.Standing(ctx, "", []string{dictionary.Name})
	if err != nil {
		return nil, err
	}
	found, _ := c.known.Load(dictionary.Name)
	if known, _ := found.(knownTree); known.dictionary == dictionary && known.digest == standing.Digest {
		return known.Tree, nil
	}
	tree, err := a.Loader.Rows.Tree(ctx, dictionary)
	if err == nil {
		c.known.Store(dictionary.Name, knownTree{tree, dictionary, standing.Digest})
	}
	return tree, err
}
