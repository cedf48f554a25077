package dbmf_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"dbmf"
)

// everyCall returns a use of each method that can fail on a closed model or scorer.
func everyCall(m *dbmf.Model, s *dbmf.Scorer) map[string]func(i int) error {
	id := func(i int) dbmf.ID { return dbmf.Name(strconv.Itoa(i % 50)) }
	factor := func() uint64 {
		if all, _ := m.Factors(); len(all) > 0 {
			return all[0].ID
		}
		return 0
	}
	rows, columns := stream(1500)
	return map[string]func(int) error{
		"Add":        func(i int) error { return errorOf(m.Add(id(i), id(i/3))) },
		"Remove":     func(i int) error { return errorOf(m.Remove(id(i), id(i/3))) },
		"RemoveLine": func(i int) error { return errorOf(m.RemoveLine(dbmf.Columns, id(i))) },
		"AddKeys":    func(int) error { return errorOf(m.AddKeys(ctx, rows, columns)) },
		"Apply":      func(int) error { return errorOf(m.Apply(ctx, new(dbmf.Batch))) },
		"SetOptions": func(i int) error { return m.SetOptions(dbmf.Options{Rank: 3 + i%2}) },
		"SetFactors": func(i int) error {
			return m.SetFactors(ctx, []dbmf.Members{{Rows: []dbmf.ID{id(i)}, Columns: names("tea")}})
		},
		"Fit":               func(int) error { return m.Fit(ctx, dbmf.FitOptions{Budget: 10000}) },
		"Refine":            func(int) error { return m.Refine(ctx) },
		"Options":           func(int) error { return errorOf(m.Options()) },
		"Stats":             func(int) error { return errorOf(m.Stats()) },
		"DescriptionLength": func(int) error { return errorOf(m.DescriptionLength()) },
		"Contains":          func(i int) error { return errorOf(m.Contains(id(i), id(i))) },
		"Covers":            func(i int) error { return errorOf(m.Covers(id(i), id(i))) },
		"Covering":          func(i int) error { return errorOf(m.Covering(id(i), id(i))) },
		"Lines":             func(int) error { return errorOf(m.Lines(dbmf.Columns)) },
		"Ones":              func(i int) error { return errorOf(m.Ones(dbmf.Rows, id(i))) },
		"FactorsOf":         func(i int) error { return errorOf(m.FactorsOf(dbmf.Rows, id(i))) },
		"Factors":           func(int) error { return errorOf(m.Factors()) },
		"Factor":            func(int) error { return errorOf(m.Factor(factor())) },
		"Members":           func(int) error { return errorOf(m.Members(factor(), dbmf.Rows)) },
		"Gain":              func(int) error { return errorOf(m.Gain(factor(), dbmf.Rows, dbmf.Name("ann"))) },
		"HostBytes":         func(int) error { return errorOf(m.HostBytes()) },
		"WriteTo": func(int) error {
			var out bytes.Buffer
			if _, err := m.WriteTo(&out); err != nil {
				return err
			}
			return errorOf(dbmf.Load(ctx, &out))
		},
		"NewScorer":    func(int) error { return errorOf(m.NewScorer(ctx)) },
		"Rebuild":      func(int) error { return s.Rebuild(ctx) },
		"Age":          func(int) error { return errorOf(s.Age()) },
		"ScorerStats":  func(int) error { return errorOf(s.Stats()) },
		"FoldIn":       func(int) error { return errorOf(s.FoldIn(names("tea"))) },
		"Recommend":    func(i int) error { return errorOf(s.Recommend(id(i), dbmf.Request{Count: 3, Reasons: 1})) },
		"RecommendFor": func(int) error { return errorOf(s.RecommendFor(names("tea"), dbmf.Request{Count: 3})) },
		"Filter": func(i int) error {
			uncovered := func(column dbmf.ID) bool { covered, _ := m.Covers(id(i), column); return !covered }
			return errorOf(s.Recommend(id(i), dbmf.Request{Count: 3, Filter: uncovered}))
		},
	}
}

func TestEveryCallAtOnceUntilClose(t *testing.T) {
	model := teaRoom()
	scorer := must(model.NewScorer(ctx))
	var warm, all sync.WaitGroup
	for name, call := range everyCall(model, scorer) {
		warm.Add(1)
		all.Add(1)
		go func(name string, call func(int) error) {
			defer all.Done()
			for i := 0; ; i++ {
				if i == 40 {
					warm.Done()
				}
				err := call(i)
				if errors.Is(err, dbmf.ErrClosed) {
					return
				} else if err != nil && !errors.Is(err, dbmf.ErrNoSuchFactor) {
					t.Errorf("%s: %v", name, err)
				}
				runtime.Gosched()
			}
		}(name, call)
	}
	warm.Wait()
	runtime.GC()
	check(scorer.Close())
	check(model.Close())
	all.Wait()
}

func TestEveryCallAfterCloseIsAnError(t *testing.T) {
	model := teaRoom()
	scorer := must(model.NewScorer(ctx))
	for i := 0; i < 2; i++ {
		check(model.Close())
		check(scorer.Close())
	}
	for _, calls := range []map[string]func(int) error{everyCall(model, scorer), everyCall(new(dbmf.Model), new(dbmf.Scorer))} {
		for name, call := range calls {
			if err := call(0); !errors.Is(err, dbmf.ErrClosed) {
				t.Errorf("%s: got the error %v", name, err)
			}
		}
	}
}

// A wrong lock makes this test hang.
func TestQueriesGoOnWhileAChangeWaitsForASave(t *testing.T) {
	model := teaRoom()
	scorer := must(model.NewScorer(ctx))
	added, questions := make(chan bool), 0
	duringSave := watched{ctx, func() error {
		// The first question comes before the save has its turn.
		if questions++; questions != 2 {
			return nil
		}
		go func() { added <- must(model.Add(dbmf.Key(1), dbmf.Key(1))) }()
		brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
		defer cancel()
		fails(t, model.Refine(brief), context.DeadlineExceeded)
		check(scorer.Rebuild(ctx))
		equal(t, len(must(scorer.Recommend(dbmf.Name("ann"), dbmf.Request{Count: 9}))), 2)
		equal(t, must(model.Stats()).Ones, 17)
		return nil
	}}
	must(model.Save(duringSave, io.Discard, nil))
	equal(t, <-added, true)
}

func TestChangesGoOnWhileASnapshotIsWrittenOut(t *testing.T) {
	model := teaRoom()
	var out bytes.Buffer
	must(model.WriteTo(writerFunc(func(piece []byte) (int, error) {
		must(model.Add(dbmf.Key(1), dbmf.Key(1)))
		return out.Write(piece)
	})))
	sameModel(t, must(dbmf.Load(ctx, &out)), teaRoom())
}

func TestTheCollectorFreesNothingDuringACall(t *testing.T) {
	collecting := watched{ctx, func() error {
		runtime.GC()
		time.Sleep(time.Millisecond)
		return nil
	}}
	check(teaRoom().Fit(collecting, dbmf.FitOptions{Method: dbmf.Asso}))
	request := dbmf.Request{Count: 2, Filter: func(dbmf.ID) bool { return collecting.Err() == nil }}
	equal(t, columns(must(teaRoom().NewScorer(collecting)).Recommend(dbmf.Name("ann"), request)), names("ale", "pie"))
}
