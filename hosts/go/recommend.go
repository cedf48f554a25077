package dbmf

// #include "calls.h"
import "C"

import "unsafe"

// A Request says what to recommend.
type Request struct {
	// Count is the most columns to return.
	Count int
	// Reasons is the most explaining factors to give for each.
	Reasons int
	// Filter, if set, says whether a column may be returned. No lock is held while it runs, so it may use the model.
	// It may be asked about a column twice, and about one that has gone.
	Filter func(column ID) bool
}

// A Recommendation is one column of an answer.
type Recommendation struct {
	Column ID
	// Score is higher for a better column. It is no probability: compare it within one answer only.
	Score float32
	// Reasons has the weightiest first.
	Reasons []Reason
}

// A Reason is a factor that speaks for a recommendation.
type Reason struct {
	// Factor is its id. The model may have dropped it since the scorer was built.
	Factor uint64
	// Weight is what the row's columns in this factor bring to the score.
	Weight float32
	// HoldsColumn says whether the recommended column is in the factor too.
	HoldsColumn bool
}

// A Usage is a factor that a folded-in set of columns uses.
type Usage struct {
	// Factor is its id. The model may have dropped it since the scorer was built.
	Factor uint64
	// Gain is how much the set's cost would rise without it.
	Gain int64
	// Ones counts the set's columns that it has, and Columns all that it has.
	Ones, Columns int
}

// Recommend returns the best columns where a row has no 1, best first, from the 1s that it has now. An unknown row gets
// popular columns, and a column that the model no longer has is never returned.
func (s *Scorer) Recommend(row ID, request Request) ([]Recommendation, error) {
	if s.model == nil {
		return nil, ErrClosed
	}
	key, name, length := row.parts()
	var ones []ID
	err := s.model.readAside(func() (err error) {
		ones, err = lineIDs.collect(func(out *C.go_id, room C.size_t) C.go_answer {
			return C.go_line_ones(s.model.handle, C.DBMF_ROWS, key, name, length, out, room)
		})
		return err
	})
	if err != nil {
		return nil, err
	}
	return s.RecommendFor(ones, request)
}

// RecommendFor is Recommend for a set of columns that is no row of the model. Order, repeats and unknown columns make
// no difference.
func (s *Scorer) RecommendFor(columns []ID, request Request) (best []Recommendation, err error) {
	if request.Count < 0 || request.Reasons < 0 {
		return nil, &failure{ErrInvalidArgument, "a request's Count and Reasons cannot be negative", nil}
	}
	given, m := pack(columns), s.model
	err = s.use(func(scorer *C.dbmf_scorer, scratch *workspace) (err error) {
		// Scoring takes long, so it is done without the model, and again only if a column of the answer has gone.
		if best, err = rank(scorer, nil, given, request, scratch); err != nil {
			return err
		}
		stale := false
		err = m.readAside(func() (err error) {
			for _, item := range best {
				stale = stale || !m.hasColumn(item.Column)
			}
			if stale && request.Filter == nil {
				best, err = rank(scorer, m.handle, given, request, scratch)
			}
			return err
		})
		if err != nil || !stale || request.Filter == nil {
			return err
		}
		// The model is held for each column alone. A filter that used it under our lock would deadlock with a writer.
		var closed error
		wanted := request.Filter
		request.Filter = func(column ID) (exists bool) {
			closed = m.readAside(func() error { exists = m.hasColumn(column); return nil })
			return exists && wanted(column)
		}
		if best, err = rank(scorer, nil, given, request, scratch); err != nil {
			return err
		}
		return closed
	})
	if err != nil {
		return nil, err
	}
	return best, nil
}

// rank makes the library's call. model may be nil.
func rank(scorer *C.dbmf_scorer, model *C.dbmf_model, given *packed, request Request, scratch *workspace) ([]Recommendation, error) {
	var found C.go_results
	count, keys, lengths, names, size := given.parts()
	ask := func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
		found = C.go_recommend_for(scorer, model, count, keys, lengths, names, size,
			C.size_t(request.Count), narrow(request.Reasons), context, scratch.handle, details)
		return found.status
	}
	var err error
	if request.Filter == nil {
		err = errorOf(ask(nil, &scratch.details), &scratch.details)
	} else {
		err = (&call{filter: request.Filter}).run(ask)
	}
	return copied((*C.dbmf_recommendation)(found.items), found.count, recommendationOf), err
}

// FoldIn returns the factors that a row with these columns would be in, the highest gain first.
func (s *Scorer) FoldIn(columns []ID) (usages []Usage, err error) {
	count, keys, lengths, names, size := pack(columns).parts()
	err = s.use(func(scorer *C.dbmf_scorer, scratch *workspace) error {
		found := C.go_fold_in(scorer, count, keys, lengths, names, size, scratch.handle, &scratch.details)
		usages = copied((*C.dbmf_usage)(found.items), found.count, func(u C.dbmf_usage) Usage {
			return Usage{uint64(u.factor), int64(u.gain), int(u.ones), int(u.columns)}
		})
		return errorOf(found.status, &scratch.details)
	})
	return usages, err
}

func recommendationOf(r C.dbmf_recommendation) Recommendation {
	reasons := copied(r.reasons, C.size_t(r.reason_count), func(r C.dbmf_reason) Reason {
		return Reason{uint64(r.factor), float32(r.weight), bool(r.holds_column)}
	})
	return Recommendation{idOf(r.column), float32(r.score), reasons}
}

// copied converts an array of the library's into a slice, which is nil if it is empty.
func copied[Raw, Item any](first *Raw, count C.size_t, convert func(Raw) Item) []Item {
	if count == 0 {
		return nil
	}
	items := make([]Item, count)
	for i, raw := range unsafe.Slice(first, count) {
		items[i] = convert(raw)
	}
	return items
}
