package dbmf

import "sync"

// errands are brief queries that arrive during a stride of a batch, and that the batch runs itself afterwards. If they
// waited for the lock, the next stride would wait until each had woken and got a core, which can take longer than a stride.
type errands struct {
	mutex     sync.Mutex
	accepting bool
	waiting   []errand
}

type errand struct {
	query func() error
	done  chan error
}

// around runs a change, and then the errands that came meanwhile. The caller has the turn on an open model.
func (e *errands) around(change func()) {
	e.mutex.Lock()
	e.accepting = true
	e.mutex.Unlock()
	change()
	e.mutex.Lock()
	waiting := e.waiting
	e.accepting, e.waiting = false, nil
	e.mutex.Unlock()
	for _, errand := range waiting {
		errand.done <- errand.query()
	}
}

// readAside is read for a query that another goroutine may run.
func (m *Model) readAside(query func() error) error {
	e := &m.errands
	e.mutex.Lock()
	if !e.accepting {
		e.mutex.Unlock()
		return m.read(query)
	}
	done := make(chan error, 1)
	e.waiting = append(e.waiting, errand{query, done})
	e.mutex.Unlock()
	return <-done
}
