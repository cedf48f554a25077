// Command consumer keeps a model current from a queue that may deliver a batch twice, and can be killed at any moment.
//
//	consumer [-every N] QUEUE SNAPSHOT [USER...]
//
// QUEUE stands for a message broker: a file of JSON batches, whose sequence numbers rise except where one is delivered
// again. At its end, the command prints the model's error and five items for each USER.
//
//	{"sequence": 1, "events": [{"user": "ann", "item": "tea"}, {"user": "bob", "item": "jam", "undo": true}]}
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"

	"dbmf"
)

type delivery struct {
	Sequence uint64
	Events   []struct {
		User, Item string
		Undo       bool
	}
}

// A position travels inside the snapshot, so the two can never disagree.
type position struct {
	Offset   int64  // in the queue, of the next delivery
	Sequence uint64 // of the last batch that was applied
}

func main() {
	log.SetFlags(0)
	every := flag.Int("every", 100, "save after this many batches")
	flag.Parse()
	if flag.NArg() < 2 {
		log.Fatal("usage: consumer [-every N] QUEUE SNAPSHOT [USER...]")
	}
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1), *every, flag.Args()[2:]); err != nil {
		log.Fatal("consumer: ", err)
	}
}

func run(ctx context.Context, queuePath, snapshot string, every int, users []string) error {
	model, at, err := resume(ctx, snapshot)
	if err != nil {
		return err
	}
	defer model.Close()
	queue, err := os.Open(queuePath)
	if err != nil {
		return err
	}
	defer queue.Close()
	if _, err := queue.Seek(at.Offset, io.SeekStart); err != nil {
		return err
	}
	log.Printf("starting after batch %d", at.Sequence)

	var batch dbmf.Batch
	for decoder, start, unsaved := json.NewDecoder(queue), at.Offset, 0; ; {
		var next delivery
		if err := decoder.Decode(&next); err == io.EOF {
			break
		} else if err != nil {
			return fmt.Errorf("%s after byte %d: %w", queuePath, at.Offset, err)
		} else if next.Sequence == 0 {
			return fmt.Errorf("%s after byte %d: sequence numbers start at 1", queuePath, at.Offset)
		}
		at.Offset = start + decoder.InputOffset()
		// A repeated addition would be harmless by itself, but not after the undo that followed it.
		if next.Sequence <= at.Sequence {
			continue
		}
		batch.Reset()
		for _, event := range next.Events {
			if event.Undo {
				batch.Remove(dbmf.Name(event.User), dbmf.Name(event.Item))
			} else {
				batch.Add(dbmf.Name(event.User), dbmf.Name(event.Item))
			}
		}
		if _, err := model.Apply(ctx, &batch); err != nil {
			return err
		}
		at.Sequence = next.Sequence
		if unsaved++; unsaved >= every {
			if err := save(ctx, model, at, snapshot); err != nil {
				return err
			}
			unsaved = 0
		}
	}
	if err := save(ctx, model, at, snapshot); err != nil {
		return err
	}
	return report(ctx, model, users)
}

// resume starts from nothing if there is no snapshot yet.
func resume(ctx context.Context, snapshot string) (model *dbmf.Model, at position, err error) {
	file, err := os.Open(snapshot)
	if errors.Is(err, fs.ErrNotExist) {
		model, err = dbmf.New(dbmf.Options{Rank: 30})
		return model, at, err
	} else if err != nil {
		return nil, at, err
	}
	defer file.Close()
	if model, err = dbmf.Load(ctx, bufio.NewReader(file)); err != nil {
		return nil, at, err
	}
	saved, err := model.HostBytes()
	if err == nil {
		err = json.Unmarshal(saved, &at)
	}
	if err != nil {
		model.Close()
		return nil, at, fmt.Errorf("%s has no position in a queue: %w", snapshot, err)
	}
	return model, at, nil
}

// save leaves the old snapshot or the new one, wherever it is interrupted.
func save(ctx context.Context, model *dbmf.Model, at position, snapshot string) error {
	saved, err := json.Marshal(at)
	if err != nil {
		return err
	}
	draft, err := os.Create(snapshot + ".new")
	if err != nil {
		return err
	}
	defer draft.Close()
	if _, err := model.Save(ctx, draft, saved); err != nil {
		return err
	}
	if err := draft.Sync(); err != nil {
		return err
	}
	return os.Rename(draft.Name(), snapshot)
}

func report(ctx context.Context, model *dbmf.Model, users []string) error {
	stats, err := model.Stats()
	if err != nil {
		return err
	}
	fmt.Printf("%d ones, %d factors, error %d\n", stats.Ones, stats.Rank, stats.Error)
	scorer, err := model.NewScorer(ctx)
	if err != nil {
		return err
	}
	defer scorer.Close()
	for _, user := range users {
		best, err := scorer.Recommend(dbmf.Name(user), dbmf.Request{Count: 5})
		if err != nil {
			return err
		}
		fmt.Print(user)
		for _, item := range best {
			fmt.Print("\t", item.Column)
		}
		fmt.Println()
	}
	return nil
}
