// Command engine prints the path of the ClickHouse engine that the packages hold, after fetching it if need be.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/decant-etl/decant/internal/store/embedded"
)

func main() {
	path, err := embedded.FindEngine(context.Background(), func(notice string) { log.Print(notice) })
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(path)
}
