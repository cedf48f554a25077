package dbmf

// #include "calls.h"
import "C"

import (
	"context"
	"runtime"
	"sync"
	"unsafe"
)

// A Scorer recommends columns for the rows of one model. It knows the columns and factors of its last build, and takes
// a row's 1s as they are now. Call [Scorer.Rebuild] now and then, and close it when done.
type Scorer struct {
	model  *Model
	memory []MemoryOption
	// rebuilding keeps an older build from replacing a newer one.
	rebuilding turn

	// mutex guards the rest, and every build's users. It is never held during a question, so a filter may ask one.
	mutex sync.Mutex
	// current is nil after Close.
	current *build
	idle    []*workspace
}

// A build is an immutable scorer of the library. The last of its users frees it; being current counts as a use.
type build struct {
	handle *C.dbmf_scorer
	users  int
}

// A workspace is the scratch memory of one question at a time.
type workspace struct {
	handle  *C.dbmf_workspace
	details C.dbmf_error
}

// NewScorer builds a scorer as [Scorer.Rebuild] does. A memory limit holds for each build, and for each question.
func (m *Model) NewScorer(ctx context.Context, memory ...MemoryOption) (*Scorer, error) {
	s := &Scorer{model: m, memory: append([]MemoryOption(nil), memory...)}
	first, err := s.build(ctx)
	if err != nil {
		return nil, err
	}
	s.current = first
	runtime.SetFinalizer(s, (*Scorer).Close)
	return s, nil
}

// Rebuild catches up with the model. It reads the model in short steps only, so changes go on, and questions get
// answers from the last build until the new one is ready.
func (s *Scorer) Rebuild(ctx context.Context) error {
	if err := s.rebuilding.wait(ctx); err != nil {
		return err
	}
	defer s.rebuilding.Unlock()
	if _, err := s.Stats(); err != nil {
		return err
	}
	next, err := s.build(ctx)
	if err != nil {
		return err
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current == nil {
		next.release()
		return ErrClosed
	}
	s.current.release()
	s.current = next
	return nil
}

func (s *Scorer) build(ctx context.Context) (*build, error) {
	var capture *C.dbmf_capture
	var details C.dbmf_error
	if err := errorOf(C.dbmf_capture_create(memoryOf(s.memory), &capture, &details), &details); err != nil {
		return nil, err
	}
	defer C.dbmf_capture_destroy(capture)
	for complete := C.bool(false); !complete; {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step := func() error {
			return errorOf(C.dbmf_capture_step(capture, s.model.handle, 0, &complete, &details), &details)
		}
		if err := s.model.readAside(step); err != nil {
			return nil, err
		}
	}
	var handle *C.dbmf_scorer
	err := (&call{ctx: ctx}).run(func(context unsafe.Pointer, details *C.dbmf_error) C.dbmf_status {
		return C.dbmf_capture_solve(capture, progress, context, &handle, details)
	})
	return &build{handle, 1}, err
}

func (b *build) release() {
	if b.users--; b.users == 0 {
		C.dbmf_scorer_destroy(b.handle)
	}
}

// Close frees the scorer, once the questions under way have their answers. Later calls return [ErrClosed], but another
// Close is harmless.
func (s *Scorer) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current != nil {
		s.current.release()
	}
	for _, spare := range s.idle {
		C.dbmf_workspace_destroy(spare.handle)
	}
	s.current, s.idle = nil, nil
	return nil
}

// use lends the current build and a workspace to a question.
func (s *Scorer) use(question func(*C.dbmf_scorer, *workspace) error) error {
	used, scratch, err := s.borrow()
	if err != nil {
		return err
	}
	// A filter that ends its goroutine leaves the workspace in the middle of a question, of no use to another.
	returned := false
	defer func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		used.release()
		if s.current == nil || !returned {
			C.dbmf_workspace_destroy(scratch.handle)
		} else {
			s.idle = append(s.idle, scratch)
		}
	}()
	err = question(used.handle, scratch)
	returned = true
	return err
}

func (s *Scorer) borrow() (*build, *workspace, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current == nil {
		return nil, nil, ErrClosed
	}
	if len(s.idle) == 0 {
		fresh := new(workspace)
		status := C.dbmf_workspace_create(memoryOf(s.memory), &fresh.handle, &fresh.details)
		if err := errorOf(status, &fresh.details); err != nil {
			return nil, nil, err
		}
		s.idle = append(s.idle, fresh)
	}
	scratch := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	s.current.users++
	return s.current, scratch, nil
}

// ScorerStats describe a scorer's last build.
type ScorerStats struct {
	// Rank and Columns count the factors and the columns that it knows.
	Rank, Columns int
	// Bytes is the memory that it holds.
	Bytes uint64
	// Events is the model's count of events when the build began.
	Events uint64
}

// Stats describes the last build.
func (s *Scorer) Stats() (ScorerStats, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.current == nil {
		return ScorerStats{}, ErrClosed
	}
	stats := C.dbmf_scorer_stats{size: C.sizeof_dbmf_scorer_stats}
	err := errorOf(C.dbmf_scorer_get_stats(s.current.handle, &stats), nil)
	return ScorerStats{int(stats.rank), int(stats.columns), uint64(stats.bytes), uint64(stats.events)}, err
}

// Age returns the number of events that have changed the model since the last build began.
func (s *Scorer) Age() (uint64, error) {
	then, err := s.Stats()
	if err != nil {
		return 0, err
	}
	now, err := s.model.Stats()
	if err != nil {
		return 0, err
	}
	return now.Events - then.Events, nil
}
