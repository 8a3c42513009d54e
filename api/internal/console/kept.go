package console

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	keptFor = time.Hour
	// mostKept and keptBytes bound a keeper. The oldest go first.
	mostKept  = 4096
	keptBytes = 32 << 20
)

// kept is what a post leaves for the page that it redirects to: notices, a whole page, or what was typed.
type kept struct {
	notices []notice
	// A page is only for the session that asked for it. With once, it is shown a single time.
	session string
	status  int
	page    []byte
	once    bool
	// typed is only for the user who typed it, at the address of its form.
	user, address string
	typed         url.Values

	until time.Time
}

func (k *kept) size() int {
	return len(k.page) + len(k.address) + len(k.user) + len(k.typed.Encode()) + len(fmt.Sprint(k.notices))
}

// keeper holds those in memory, under names that nobody can guess.
type keeper struct {
	mu    sync.Mutex
	items *simplelru.LRU[string, *kept]
	bytes int
}

func newKeeper() *keeper {
	k := &keeper{}
	k.items, _ = simplelru.NewLRU(mostKept, func(_ string, gone *kept) { k.bytes -= gone.size() }) // the size is valid
	return k
}

func (k *keeper) put(item *kept) (name string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	name, item.until = rand.Text(), time.Now().Add(keptFor)
	for k.bytes += item.size(); k.bytes > keptBytes && k.items.Len() > 0; {
		k.items.RemoveOldest()
	}
	k.items.Add(name, item)
	return name
}

// get gives nil unless there is one that fits.
func (k *keeper) get(name string, fits func(*kept) bool) *kept {
	k.mu.Lock()
	defer k.mu.Unlock()
	item, found := k.items.Get(name)
	if !found || !fits(item) || time.Now().After(item.until) {
		return nil
	} else if item.once {
		k.items.Remove(name)
	}
	return item
}
