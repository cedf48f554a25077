package dbmf_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"dbmf"
)

func Example() {
	model, err := dbmf.New(dbmf.Options{Rank: 2})
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	var batch dbmf.Batch
	for user := uint64(1); user <= 3; user++ {
		batch.Add(dbmf.Key(user), dbmf.Name("tea"))
		batch.Add(dbmf.Key(user), dbmf.Name("jam"))
	}
	batch.Add(dbmf.Key(1), dbmf.Name("tea"))
	done, err := model.Apply(context.Background(), &batch)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d events, %d of them new\n", done.Applied, done.Changed)
	// Output: 7 events, 6 of them new
}

// A search with no budget goes on until its context ends, or until it finds no error left.
func ExampleModel_Fit() {
	model := teaRoom()
	defer model.Close()

	ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer cancel()
	err := model.Fit(ctx, dbmf.FitOptions{Budget: dbmf.UntilDone})
	if err != nil && !errors.Is(err, context.DeadlineExceeded) {
		log.Fatal(err)
	}
	stats, _ := model.Stats()
	fmt.Println(stats.Rank, "factors, error", stats.Error)
	// Output: 2 factors, error 0
}

func ExampleModel_Save() {
	model := teaRoom()
	defer model.Close()

	var file bytes.Buffer
	if _, err := model.Save(context.Background(), &file, []byte("offset 17")); err != nil {
		log.Fatal(err)
	}
	loaded, err := dbmf.Load(context.Background(), &file)
	if err != nil {
		log.Fatal(err)
	}
	defer loaded.Close()
	position, _ := loaded.HostBytes()
	fmt.Println("resuming at", string(position))
	// Output: resuming at offset 17
}

func ExampleScorer_Recommend() {
	model := teaRoom()
	defer model.Close()
	scorer, err := model.NewScorer(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	defer scorer.Close()

	// A row's newest event counts at once, with no rebuild.
	if _, err := model.Add(dbmf.Name("hal"), dbmf.Name("tea")); err != nil {
		log.Fatal(err)
	}
	inStock := func(item dbmf.ID) bool { return item != dbmf.Name("jam") }
	best, err := scorer.Recommend(dbmf.Name("hal"), dbmf.Request{Count: 1, Filter: inStock})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(best[0].Column)
	// Output: scones
}

func ExampleMemoryLimit() {
	model, err := dbmf.New(dbmf.Options{Rank: 2}, dbmf.MemoryLimit(1<<20))
	if err != nil {
		log.Fatal(err)
	}
	defer model.Close()

	for key := uint64(0); err == nil; key++ {
		_, err = model.Add(dbmf.Key(key), dbmf.Key(key))
	}
	kept, _ := model.Contains(dbmf.Key(0), dbmf.Key(0))
	fmt.Println(errors.Is(err, dbmf.ErrOutOfMemory), kept)
	// Output: true true
}
