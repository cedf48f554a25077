package dbmf_test

import (
	"context"
	"math"
	"strconv"
	"strings"
	"testing"

	"dbmf"
)

func TestEveryKindOfIDComesBack(t *testing.T) {
	ids := append([]dbmf.ID{{}, dbmf.Key(7), dbmf.Key(math.MaxUint64)}, names("", "7", "a\x00\xff", strings.Repeat("x", 65536))...)
	ids = append(ids, dbmf.Key(8))
	single, batched := must(dbmf.New(dbmf.Options{Rank: 1})), must(dbmf.New(dbmf.Options{Rank: 1}))
	var batch dbmf.Batch
	for _, id := range ids {
		equal(t, must(single.Add(id, id)), true)
		batch.Add(id, id)
	}
	must(batched.Apply(ctx, &batch))
	equal(t, must(single.Lines(dbmf.Rows)), ids)
	sameModel(t, batched, single)
	equal(t, must(single.Contains(dbmf.Key(7), dbmf.Name("7"))), false)
	fails(t, errorOf(single.Add(dbmf.Name(strings.Repeat("x", 65537)), dbmf.Key(1))), dbmf.ErrLimitExceeded)

	batch.Reset()
	batch.Remove(dbmf.Name(""), dbmf.Name(""))
	equal(t, must(single.Apply(ctx, &batch)), dbmf.Result{Applied: 1, Changed: 1})
	equal(t, must(single.Contains(dbmf.Name(""), dbmf.Name(""))), false)
}

func TestOptions(t *testing.T) {
	options := dbmf.Options{
		Rank: 9, AutoRank: true, Policy: dbmf.Online, Effort: 50, MissCost: 3, ExtraCost: 2, Tiling: true, RefineEvery: 1000, Seed: 77,
	}
	model := must(dbmf.New(options))
	equal(t, must(model.Options()), options)
	check(model.SetOptions(dbmf.Options{Rank: 4}))
	equal(t, must(model.Options()), dbmf.Options{Rank: 4, Effort: 100, MissCost: 1, ExtraCost: 1})

	// The last would be rank 30 if it were cut to 32 bits.
	for _, rank := range []int{0, -1, 4097, math.MinInt + 30} {
		if _, err := dbmf.New(dbmf.Options{Rank: rank}); err == nil || !strings.Contains(err.Error(), "rank") {
			t.Errorf("rank %d: got the error %v", rank, err)
		}
	}
	fails(t, model.SetOptions(dbmf.Options{Rank: 4, Policy: 9}), dbmf.ErrInvalidArgument)
	fails(t, errorOf(model.Lines(2)), dbmf.ErrInvalidArgument)
	fails(t, errorOf(model.RemoveLine(2, dbmf.Key(1))), dbmf.ErrInvalidArgument)
}

func TestBatchesEqualSingleEvents(t *testing.T) {
	options := dbmf.Options{Rank: 4}
	single, arrays, batched := must(dbmf.New(options)), must(dbmf.New(options)), must(dbmf.New(options))
	rows, columns := stream(3000)
	var batch dbmf.Batch
	for i := range rows {
		must(single.Add(dbmf.Key(rows[i]), dbmf.Key(columns[i])))
		batch.Add(dbmf.Key(rows[i]), dbmf.Key(columns[i]))
	}
	equal(t, must(arrays.AddKeys(ctx, rows, columns)), dbmf.Result{Applied: 3000, Changed: int(must(single.Stats()).Ones)})
	sameModel(t, arrays, single)

	for i := range rows[:1500] {
		must(single.Remove(dbmf.Key(rows[i]), dbmf.Key(columns[i])))
		batch.Remove(dbmf.Key(rows[i]), dbmf.Key(columns[i]))
		must(single.Add(dbmf.Name(strconv.Itoa(i)), dbmf.Key(columns[i])))
		batch.Add(dbmf.Name(strconv.Itoa(i)), dbmf.Key(columns[i]))
	}
	for _, side := range []dbmf.Side{dbmf.Rows, dbmf.Columns} {
		equal(t, must(single.RemoveLine(side, dbmf.Key(5+uint64(side)))), true)
		batch.RemoveLine(side, dbmf.Key(5+uint64(side)))
	}
	equal(t, must(batched.Apply(ctx, &batch)).Applied, batch.Len())
	sameModel(t, batched, single)
	equal(t, must(batched.Apply(ctx, new(dbmf.Batch))), dbmf.Result{})
	fails(t, errorOf(single.AddKeys(ctx, rows, columns[1:])), dbmf.ErrInvalidArgument)
}

// cgo panics on a struct that points into a Go object with pointers of its own.
func TestKeysMayLieBesidePointers(t *testing.T) {
	message := &struct {
		source *string
		keys   [3]uint64
	}{new(string), [3]uint64{1, 2, 3}}
	equal(t, must(teaRoom().AddKeys(ctx, message.keys[:], message.keys[:])).Changed, 3)
}

func TestAFailedBatchSaysHowFarItGot(t *testing.T) {
	keys := make([]uint64, 50000)
	for i := range keys {
		keys[i] = uint64(i)
	}
	try := func(model *dbmf.Model, ctx context.Context, kind error) {
		done, err := model.AddKeys(ctx, keys, keys)
		fails(t, err, kind)
		equal(t, done.Applied > 0, true)
		equal(t, uint64(done.Applied), must(model.Stats()).Ones)
		equal(t, must(model.Remove(dbmf.Key(0), dbmf.Key(0))), true)
	}
	try(must(dbmf.New(dbmf.Options{Rank: 2}, dbmf.MemoryLimit(1<<20))), ctx, dbmf.ErrOutOfMemory)
	try(must(dbmf.New(dbmf.Options{Rank: 2})), endingAfter(3), context.Canceled)
}

func TestQueries(t *testing.T) {
	model, ann, di := teaRoom(), dbmf.Name("ann"), dbmf.Name("di")
	tea := must(model.Covering(ann, dbmf.Name("tea")))[0]
	equal(t, must(model.Covers(ann, dbmf.Name("jam"))), true)
	equal(t, must(model.Covers(ann, dbmf.Name("ale"))), false)
	equal(t, must(model.FactorsOf(dbmf.Columns, dbmf.Name("jam"))), []uint64{tea})
	equal(t, must(model.FactorsOf(dbmf.Rows, dbmf.Name("jam"))), nil)
	equal(t, sorted(must(model.Members(tea, dbmf.Columns))), names("jam", "scones", "tea"))
	equal(t, sorted(must(model.Ones(dbmf.Rows, di))), names("ale", "pie"))
	equal(t, must(model.Gain(tea, dbmf.Rows, di)), -3)
	equal(t, must(model.DescriptionLength()) > 0, true)
	equal(t, len(must(model.Factors())), 2)
	fails(t, errorOf(model.Factor(0)), dbmf.ErrNoSuchFactor)
	fails(t, errorOf(model.Members(0, dbmf.Rows)), dbmf.ErrNoSuchFactor)

	check(model.SetOptions(dbmf.Options{Rank: 2, Policy: dbmf.Online, MissCost: 2}))
	check(model.SetFactors(ctx, []dbmf.Members{{Rows: names("ann", "bob", "cy", "di"), Columns: names("tea", "jam")}}))
	factor, stats := must(model.Factors())[0], must(model.Stats())
	equal(t, must(model.Factor(factor.ID)), dbmf.Factor{
		ID: factor.ID, Version: factor.Version, Rows: 4, Columns: 2, Ones: 6, Worth: 10, Density: 0.75,
	})
	equal(t, stats, dbmf.Stats{
		Rank: 1, Rows: 7, Columns: 5, Ones: 17, Error: 13, Missed: 11, Extra: 2, Cost: 24, Bytes: stats.Bytes, Events: 17,
		Work: stats.Work,
	})
}

func TestListsOfEveryLength(t *testing.T) {
	model := must(dbmf.New(dbmf.Options{Rank: 1}))
	var want []dbmf.ID
	for len(want) < 130 {
		want = append(want, dbmf.Name(strconv.Itoa(1000+len(want))))
		must(model.Add(dbmf.Key(1), want[len(want)-1]))
		equal(t, sorted(must(model.Ones(dbmf.Rows, dbmf.Key(1)))), want)
	}
}

func TestEachMethodFits(t *testing.T) {
	for _, method := range []dbmf.Method{dbmf.Search, dbmf.Asso, dbmf.Panda, dbmf.MDL} {
		model := streamed(dbmf.Options{Rank: 4, Policy: dbmf.Online}, 12000)
		check(model.Fit(ctx, dbmf.FitOptions{Method: method, Tau: 0.5, Candidates: dbmf.Columns}))
		if stats := must(model.Stats()); stats.Error >= stats.Ones {
			t.Errorf("method %d: %+v", method, stats)
		}
	}
	fails(t, teaRoom().Fit(ctx, dbmf.FitOptions{Method: dbmf.Asso, Tau: 1.5}), dbmf.ErrInvalidArgument)
}

func TestRefineMendsGivenFactors(t *testing.T) {
	model := teaRoom()
	check(model.SetFactors(ctx, []dbmf.Members{
		{Rows: names("ann", "bob"), Columns: names("tea", "jam")}, {Rows: names("di"), Columns: names("ale", "pie")},
	}))
	equal(t, must(model.Stats()).Error, 11)
	fails(t, model.Refine(endingAfter(1)), context.Canceled)
	check(model.Refine(ctx))
	equal(t, must(model.Stats()).Error, 0)
}

func TestAContextStopsAFit(t *testing.T) {
	model := streamed(dbmf.Options{Rank: 4, Policy: dbmf.Online}, 12000)
	fails(t, model.Fit(endingAfter(1), dbmf.FitOptions{Method: dbmf.Asso}), context.Canceled)
	equal(t, must(model.Stats()).Rank, 0)
	fails(t, model.Fit(endingAfter(20), dbmf.FitOptions{Budget: dbmf.UntilDone}), context.Canceled)
	equal(t, must(model.Stats()).Rank, 4)
}
