package dbmf

import (
	"context"
	"sync"
)

// A turn is a mutex whose wait a context can end. A channel would be one too, at several times the cost per event.
type turn struct{ sync.Mutex }

// wait has taken the lock if it returns nil.
func (t *turn) wait(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if t.TryLock() {
		return nil
	}
	if ctx.Done() == nil {
		t.Lock()
		return nil
	}
	taken := make(chan struct{})
	go func() {
		t.Lock()
		select {
		case taken <- struct{}{}:
		case <-ctx.Done():
			t.Unlock()
		}
	}()
	select {
	case <-taken:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
