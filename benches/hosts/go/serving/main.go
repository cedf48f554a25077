// Command serving shows how a scorer rebuild and a save disturb a writer and readers. ../../README.md has the details.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"sort"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	. "benches/bench"
	"dbmf"
)

const halfBatch = 512

// A span is in seconds since the program began.
type span struct{ from, to float64 }

var began = time.Now()

func timed(body func()) span {
	from := time.Since(began).Seconds()
	body()
	return span{from, time.Since(began).Seconds()}
}

// during returns the seconds of each call that overlaps a phase, in rising order, and the parts of them that lie inside it.
func during(phase, calls []span) (seconds []float64, count float64) {
	for _, call := range calls {
		inside := 0.0
		for _, part := range phase {
			inside += math.Max(0, math.Min(call.to, part.to)-math.Max(call.from, part.from))
		}
		if inside > 0 {
			seconds, count = append(seconds, call.to-call.from), count+inside/(call.to-call.from)
		}
	}
	sort.Float64s(seconds)
	return seconds, count
}

func milliseconds(sorted []float64, quantile float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return 1e3 * sorted[int(quantile*float64(len(sorted)-1))]
}

func report(phases map[string][]span, batches, answers []span) {
	fmt.Println("phase\tseconds\tevents_per_second\tshare\tlongest_batch_ms\tanswers\tp50_ms\tp99_ms\tlongest_ms")
	var alone float64
	for _, name := range []string{"alone", "serving", "rebuild", "save", "both"} {
		seconds := 0.0
		for _, part := range phases[name] {
			seconds += part.to - part.from
		}
		stalls, batchCount := during(phases[name], batches)
		waits, answerCount := during(phases[name], answers)
		rate := batchCount * 2 * halfBatch / seconds
		if name == "alone" {
			alone = rate
		}
		fmt.Printf("%s\t%.2f\t%.0f\t%.2f\t%.2f\t%.0f\t%.3f\t%.3f\t%.3f\n", name, seconds, rate, rate/alone, milliseconds(stalls, 1),
			answerCount, milliseconds(waits, 0.5), milliseconds(waits, 0.99), milliseconds(waits, 1))
	}
}

// repeat runs each job again and again in a goroutine of its own, until the function that it returns is called.
func repeat(jobs ...func()) (stop func()) {
	var stopped atomic.Bool
	var running sync.WaitGroup
	for _, job := range jobs {
		running.Add(1)
		go func(job func()) {
			defer running.Done()
			for !stopped.Load() {
				job()
			}
		}(job)
	}
	return func() { stopped.Store(true); running.Wait() }
}

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: serving-go FILE SNAPSHOT [PAUSE]")
	}
	ctx, pause := context.Background(), time.Millisecond
	if len(os.Args) > 3 {
		pause = time.Duration(Must(strconv.Atoi(os.Args[3]))) * time.Microsecond
	}
	rows, columns := Read(os.Args[1])
	model := Must(dbmf.New(dbmf.Options{Rank: Rank}))
	Must(model.AddKeys(ctx, rows, columns))
	scorer := Must(model.NewScorer(ctx))
	reserveCore()

	var batches []span
	var batch dbmf.Batch
	next := 0
	stopWriter := repeat(func() {
		if next == 0 {
			takeReservedCore()
		}
		batches = append(batches, timed(func() {
			for batch.Reset(); batch.Len() < 2*halfBatch; next++ {
				// A cell comes back once a hundredth of the others have gone.
				out, in := (next+len(rows)/100)%len(rows), next%len(rows)
				batch.Remove(dbmf.Key(rows[out]), dbmf.Key(columns[out]))
				batch.Add(dbmf.Key(rows[in]), dbmf.Key(columns[in]))
			}
			Must(model.Apply(ctx, &batch))
		}))
	})

	var answers [2][]span
	reader := func(index int) func() {
		return func() {
			row := dbmf.Key(rows[(2*len(answers[index])+index)%len(rows)])
			answers[index] = append(answers[index], timed(func() { Must(scorer.Recommend(row, dbmf.Request{Count: 10})) }))
			time.Sleep(pause)
		}
	}
	phases := map[string][]span{}
	phase := func(name string, body func()) { phases[name] = append(phases[name], timed(body)) }
	wait := func() { time.Sleep(500 * time.Millisecond) }
	wait()
	for round := 0; round < 5; round++ {
		phase("alone", wait)
		stopReaders := repeat(reader(0), reader(1))
		phase("serving", wait)
		phase("both", func() {
			phase("rebuild", func() { Check(scorer.Rebuild(ctx)) })
			phase("save", func() {
				file := Must(os.Create(os.Args[2]))
				Must(model.WriteTo(file))
				Check(file.Sync())
				Check(file.Close())
			})
		})
		stopReaders()
	}
	stopWriter()
	report(phases, batches, append(answers[0], answers[1]...))
}
