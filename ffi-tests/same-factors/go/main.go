// Command factors is the Go side of the comparison that ../run describes.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"

	"dbmf"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func id(text string) dbmf.ID {
	if key, err := strconv.ParseUint(text, 10, 64); err == nil {
		return dbmf.Key(key)
	}
	return dbmf.Name(text)
}

func show(stage string, model *dbmf.Model) {
	for _, factor := range must(model.Factors()) {
		for side, name := range map[dbmf.Side]string{dbmf.Rows: "row", dbmf.Columns: "column"} {
			for _, member := range must(model.Members(factor.ID, side)) {
				fmt.Println(stage, factor.ID, name, member)
			}
		}
	}
}

func main() {
	ctx, ids := context.Background(), strings.Fields(string(must(io.ReadAll(os.Stdin))))
	var additions, removals dbmf.Batch
	for event, events := 0, len(ids)/2; event < events; event++ {
		additions.Add(id(ids[2*event]), id(ids[2*event+1]))
		if event < events/4 {
			removals.Remove(id(ids[2*event]), id(ids[2*event+1]))
		}
	}
	model := must(dbmf.New(dbmf.Options{Rank: 12, Seed: must(strconv.ParseUint(os.Args[1], 10, 64))}))
	must(model.Apply(ctx, &additions))
	show("streamed", model)
	must(model.Apply(ctx, &removals))
	show("thinned", must(model, model.Refine(ctx)))
	show("fitted", must(model, model.Fit(ctx, dbmf.FitOptions{})))
}
