package warehouse

import (
	"encoding/hex"
	"fmt"
)

// Binder makes a parameter of each text.
func Binder(params Params) func(string) string {
	return func(text string) string {
		name := fmt.Sprint("p", len(params))
		params[name] = hex.EncodeToString([]byte(text))
		return "unhex({" + name + ":String})"
	}
}
