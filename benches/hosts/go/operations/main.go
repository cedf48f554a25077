// Command operations prints the CPU time of each operation from Go. ../../README.md defines them.
package main

// #include <time.h>
import "C"

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"runtime/debug"
	"strconv"

	. "benches/bench"
	"dbmf"
)

var (
	ctx           = context.Background()
	rows, columns []uint64
	chosen        = map[string]bool{}
	checksum      uint64
)

func isChosen(operation string) bool { return len(chosen) == 0 || chosen[operation] }

// once times body, which returns its count. It runs even if the operation was not chosen.
func once(operation string, body func() int) {
	// The garbage of earlier work is not this operation's to collect, or to give back.
	debug.FreeOSMemory()
	began := C.clock()
	count := body()
	if isChosen(operation) {
		report(operation, C.clock()-began, count)
	}
}

func report(operation string, ticks C.clock_t, count int) {
	fmt.Printf("%s\t%.6f\t%d\n", operation, float64(ticks)/C.CLOCKS_PER_SEC, count)
}

// each times body for each index below count, if the operation was chosen, and adds up what it returns.
func each(operation string, count int, body func(i int) uint64) {
	if isChosen(operation) {
		once(operation, func() int {
			for i := 0; i < count; i++ {
				checksum += body(i)
			}
			return count
		})
	}
}

func row(event int) dbmf.ID    { return dbmf.Key(rows[event]) }
func column(event int) dbmf.ID { return dbmf.Key(columns[event]) }

// first returns how many of the first events there are, up to a limit.
func first(limit int) int {
	if len(rows) < limit {
		return len(rows)
	}
	return limit
}

func length[T any](items []T, err error) uint64 { return uint64(len(Must(items, err))) }

func bit(yes bool, err error) uint64 {
	if Must(yes, err) {
		return 1
	}
	return 0
}

func start(policy dbmf.Policy) *dbmf.Model {
	return Must(dbmf.New(dbmf.Options{Rank: Rank, Policy: policy}))
}

func finish(model *dbmf.Model) {
	checksum += Must(model.Stats()).Error
	Check(model.Close())
}

// inBatches applies the events from one index up to another in batches, which push fills. It reports the whole as the
// operation, and then the calls alone.
func inBatches(operation string, model *dbmf.Model, from, to int, push func(batch *dbmf.Batch, i int)) {
	var calls C.clock_t
	once(operation, func() int {
		var batch dbmf.Batch
		for i := from; i < to; {
			for batch.Reset(); i < to && batch.Len() < 4096; i++ {
				push(&batch, i)
			}
			calls -= C.clock()
			Must(model.Apply(ctx, &batch))
			calls += C.clock()
		}
		return to - from
	})
	report(operation+"_calls", calls, to-from)
}

func addNames() {
	digits, bounds := []byte{}, []int{0}
	for i := range rows {
		for _, key := range []uint64{rows[i], columns[i]} {
			digits = strconv.AppendUint(digits, key, 10)
			bounds = append(bounds, len(digits))
		}
	}
	text, model := string(digits), start(dbmf.Adaptive)
	inBatches("batch_names", model, 0, len(rows), func(batch *dbmf.Batch, i int) {
		at := bounds[2*i:]
		batch.Add(dbmf.Name(text[at[0]:at[1]]), dbmf.Name(text[at[1]:at[2]]))
	})
	finish(model)
}

func query(model *dbmf.Model) {
	many, calls, factors := first(1_000_000), first(20_000), Must(model.Factors())
	each("contains", many, func(i int) uint64 { return bit(model.Contains(row(i), column(i/2))) })
	each("covers", many, func(i int) uint64 { return bit(model.Covers(row(i), column(i/2))) })
	each("covering", many, func(i int) uint64 { return length(model.Covering(row(i), column(i/2))) })
	each("line_factors", many, func(i int) uint64 { return length(model.FactorsOf(dbmf.Rows, row(i))) })
	if len(factors) == 0 {
		many = 0
	}
	each("gain", many, func(i int) uint64 {
		gain, err := model.Gain(factors[i%len(factors)].ID, dbmf.Rows, row(i))
		return bit(gain > 0, err)
	})
	each("factor", many, func(i int) uint64 { return Must(model.Factor(factors[i%len(factors)].ID)).Ones })
	each("stats", calls, func(int) uint64 { return Must(model.Stats()).Ones })
	each("description_length", calls, func(int) uint64 { return uint64(Must(model.DescriptionLength())) })
	each("factors", calls, func(int) uint64 { return length(model.Factors()) })
	each("line_ones", calls, func(i int) uint64 { return length(model.Ones(dbmf.Rows, row(i))) })
	var members, lines uint64
	once("members", func() int {
		for _, factor := range factors {
			members += length(model.Members(factor.ID, dbmf.Rows)) + length(model.Members(factor.ID, dbmf.Columns))
		}
		return int(members)
	})
	once("lines", func() int {
		lines = length(model.Lines(dbmf.Rows)) + length(model.Lines(dbmf.Columns))
		return int(lines)
	})
	checksum += members + lines
}

func recommend(model *dbmf.Model) {
	sets := make([][]dbmf.ID, first(2000))
	for i := range sets {
		sets[i] = Must(model.Ones(dbmf.Rows, row(i)))
	}
	var scorer *dbmf.Scorer
	once("scorer", func() int { scorer = Must(model.NewScorer(ctx)); return 1 })
	defer scorer.Close()
	sum := func(best []dbmf.Recommendation, err error) (keys uint64) {
		for _, item := range Must(best, err) {
			key, _ := item.Column.Key()
			keys += key
		}
		return keys
	}
	top := dbmf.Request{Count: 10}
	each("recommend", len(sets), func(i int) uint64 { return sum(scorer.Recommend(row(i), top)) })
	each("recommend_for", len(sets), func(i int) uint64 { return sum(scorer.RecommendFor(sets[i], top)) })
	each("fold_in", len(sets), func(i int) uint64 { return length(scorer.FoldIn(sets[i])) })
}

func store(model *dbmf.Model) {
	var snapshot bytes.Buffer
	once("save", func() int { Must(model.WriteTo(&snapshot)); return 1 })
	if isChosen("load") {
		once("load", func() int { model = Must(dbmf.Load(ctx, &snapshot)); return 1 })
		finish(model)
	}
}

func takeOut(model *dbmf.Model) {
	tenth := len(rows) / 10
	each("remove", tenth, func(i int) uint64 { Must(model.Remove(row(i), column(i))); return 0 })
	if isChosen("remove_batch") {
		inBatches("remove_batch", model, tenth, 2*tenth, func(batch *dbmf.Batch, i int) { batch.Remove(row(i), column(i)) })
	}
	each("remove_line", first(1000), func(i int) uint64 { Must(model.RemoveLine(dbmf.Rows, row(len(rows)-1-i))); return 0 })
}

func factorize() {
	if isChosen("refine") {
		model, half := start(dbmf.Online), len(rows)/2
		Must(model.AddKeys(ctx, rows[:half], columns[:half]))
		Check(model.Fit(ctx, dbmf.FitOptions{}))
		Must(model.AddKeys(ctx, rows[half:], columns[half:]))
		once("refine", func() int { Check(model.Refine(ctx)); return 1 })
		finish(model)
	}
	for method, name := range []string{dbmf.Search: "fit_search", dbmf.Asso: "fit_asso", dbmf.Panda: "fit_panda", dbmf.MDL: "fit_mdl"} {
		if !isChosen(name) {
			continue
		}
		model, how := start(dbmf.Online), dbmf.FitOptions{Method: dbmf.Method(method)}
		Must(model.AddKeys(ctx, rows, columns))
		if stats := Must(model.Stats()); stats.Columns < stats.Rows {
			how.Candidates = dbmf.Columns
		}
		once(name, func() int { Check(model.Fit(ctx, how)); return 1 })
		finish(model)
	}
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: operations-go FILE [OPERATION...]")
	}
	rows, columns = Read(os.Args[1])
	for _, operation := range os.Args[2:] {
		chosen[operation] = true
	}

	model := start(dbmf.Adaptive)
	each("update", len(rows), func(i int) uint64 { Must(model.Add(row(i), column(i))); return 0 })
	finish(model)
	model = start(dbmf.Adaptive)
	once("batch", func() int { return Must(model.AddKeys(ctx, rows, columns)).Applied })
	if isChosen("batch_names") {
		addNames()
	}
	query(model)
	recommend(model)
	store(model)
	takeOut(model)
	finish(model)
	factorize()
	fmt.Fprintln(os.Stderr, "checksum", checksum)
}
