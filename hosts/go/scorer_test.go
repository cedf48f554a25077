package dbmf_test

import (
	"context"
	"math"
	"runtime"
	"testing"

	"dbmf"
)

func columns(best []dbmf.Recommendation, err error) (ids []dbmf.ID) {
	for _, item := range must(best, err) {
		ids = append(ids, item.Column)
	}
	return sorted(ids)
}

func anything(dbmf.ID) bool { return true }

func TestANewRowGetsItsGroupWithReasons(t *testing.T) {
	model, hal := teaRoom(), dbmf.Name("hal")
	tea := must(model.FactorsOf(dbmf.Rows, dbmf.Name("ann")))[0]
	scorer := must(model.NewScorer(ctx))
	equal(t, columns(scorer.Recommend(hal, dbmf.Request{Count: 2})), names("ale", "pie"))
	must(model.Add(hal, dbmf.Name("tea")))
	best := must(scorer.Recommend(hal, dbmf.Request{Count: 2, Reasons: 3}))
	equal(t, columns(best, nil), names("jam", "scones"))
	equal(t, best[0].Reasons, []dbmf.Reason{{Factor: tea, Weight: best[0].Reasons[0].Weight, HoldsColumn: true}})
	equal(t, must(scorer.RecommendFor(names("tea"), dbmf.Request{Count: 2, Reasons: 3})), best)
	equal(t, must(scorer.FoldIn(names("tea", "jam"))), []dbmf.Usage{{Factor: tea, Gain: 1, Ones: 2, Columns: 3}})
	equal(t, must(scorer.FoldIn(nil)), nil)
	equal(t, len(must(scorer.Recommend(hal, dbmf.Request{Count: math.MaxInt, Reasons: math.MaxInt}))), 4)
	fails(t, errorOf(scorer.Recommend(hal, dbmf.Request{Count: -1})), dbmf.ErrInvalidArgument)
}

func TestRebuildCatchesUp(t *testing.T) {
	model := teaRoom()
	scorer := must(model.NewScorer(ctx))
	must(model.Add(dbmf.Name("ann"), dbmf.Name("cake")))
	for _, questions := range []int{0, 1, 2} {
		fails(t, scorer.Rebuild(endingAfter(questions)), context.Canceled)
	}
	equal(t, must(scorer.Age()), 1)
	equal(t, must(scorer.Stats()).Columns, 5)
	check(scorer.Rebuild(ctx))
	equal(t, must(scorer.Age()), 0)
	equal(t, columns(scorer.Recommend(dbmf.Name("bob"), dbmf.Request{Count: 1})), names("cake"))
	fails(t, errorOf(model.NewScorer(ctx, dbmf.MemoryLimit(1000))), dbmf.ErrOutOfMemory)
}

// A filter takes another way through the library, which must give the same answers.
func TestAFilterOnlyLeavesColumnsOut(t *testing.T) {
	model := streamed(dbmf.Options{Rank: 4}, 3000)
	scorer := must(model.NewScorer(ctx))
	must(model.RemoveLine(dbmf.Columns, dbmf.Key(3)))
	// Column 4 is left with a factor and no 1.
	check(model.SetOptions(dbmf.Options{Rank: 4, Policy: dbmf.Online}))
	for _, row := range must(model.Ones(dbmf.Columns, dbmf.Key(4))) {
		must(model.Remove(row, dbmf.Key(4)))
	}
	check(model.SetFactors(ctx, []dbmf.Members{{Rows: []dbmf.ID{{}}, Columns: []dbmf.ID{dbmf.Key(4)}}}))
	odd := func(column dbmf.ID) bool { key, _ := column.Key(); return key%2 == 1 }
	for row := uint64(0); row <= 400; row += 20 {
		all := must(scorer.Recommend(dbmf.Key(row), dbmf.Request{Count: 99, Reasons: 2}))
		equal(t, len(all), 79-len(must(model.Ones(dbmf.Rows, dbmf.Key(row)))))
		equal(t, must(scorer.Recommend(dbmf.Key(row), dbmf.Request{Count: 99, Reasons: 2, Filter: anything})), all)
		var want []dbmf.Recommendation
		for _, item := range all {
			if odd(item.Column) {
				want = append(want, item)
			}
		}
		equal(t, must(scorer.Recommend(dbmf.Key(row), dbmf.Request{Count: 5, Reasons: 2, Filter: odd})), want[:5])
	}
}

func TestAFilterMayDoAnything(t *testing.T) {
	model, ann := teaRoom(), dbmf.Name("ann")
	scorer := must(model.NewScorer(ctx))
	ask := func(body func()) ([]dbmf.Recommendation, error) {
		return scorer.Recommend(ann, dbmf.Request{Count: 2, Filter: func(dbmf.ID) bool { body(); return true }})
	}
	equal(t, panicOf(func() { must(ask(func() { panic("surprise") })) }), "surprise")
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		must(ask(runtime.Goexit))
	}()
	<-ended
	equal(t, columns(ask(func() {
		must(model.Add(dbmf.Key(1), dbmf.Key(1)))
		must(scorer.Recommend(ann, dbmf.Request{Count: 1}))
	})), names("ale", "pie"))
	must(model.RemoveLine(dbmf.Rows, dbmf.Key(1)))
	equal(t, columns(ask(func() { check(scorer.Rebuild(ctx)) })), names("ale", "pie"))
	equal(t, columns(ask(func() { check(scorer.Close()) })), names("ale", "pie"))
	scorer = must(model.NewScorer(ctx))
	fails(t, errorOf(ask(func() { check(model.Close()) })), dbmf.ErrClosed)
}
