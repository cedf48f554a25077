package dbmf

// #include "calls.h"
import "C"

import (
	"sync"
	"unsafe"
)

// A lister turns the library's lists of one type into slices, most often by one call and one allocation.
type lister[Raw, Item any] struct {
	convert func(to []Item, from []Raw)
	// scratch holds values of type *[]Raw.
	scratch sync.Pool
}

var (
	lineIDs = lister[C.go_id, ID]{convert: func(to []ID, from []C.go_id) {
		for i := range from {
			if from[i].name == 0 {
				to[i].key = uint64(from[i].key)
			} else {
				to[i] = idOf(*(*C.dbmf_id)(unsafe.Pointer(&from[i])))
			}
		}
	}}
	factors = lister[C.dbmf_factor, Factor]{convert: func(to []Factor, from []C.dbmf_factor) {
		for i := range from {
			to[i] = factorOf(from[i])
		}
	}}
	factorIDs = lister[C.uint64_t, uint64]{convert: func(to []uint64, from []C.uint64_t) {
		for i := range from {
			to[i] = uint64(from[i])
		}
	}}
)

// longList is the most items of a scratch list that is kept for the next call.
const longList = 1 << 16

func (l *lister[Raw, Item]) list(m *Model, query func(out *Raw, room C.size_t) C.go_answer) (items []Item, err error) {
	err = m.read(func() (err error) {
		items, err = l.collect(query)
		return err
	})
	return items, err
}

// collect is list for a caller that is reading the model. Names point into it, and so are copied here.
func (l *lister[Raw, Item]) collect(query func(out *Raw, room C.size_t) C.go_answer) (items []Item, err error) {
	scratch, _ := l.scratch.Get().(*[]Raw)
	if scratch == nil {
		fresh := make([]Raw, 64)
		scratch = &fresh
	}
	raw := *scratch
	answer := query(&raw[0], C.size_t(len(raw)))
	if int(answer.value) > len(raw) {
		raw = make([]Raw, answer.value)
		answer = query(&raw[0], C.size_t(len(raw)))
		if len(raw) <= longList {
			*scratch = raw
		}
	}
	if answer.value > 0 {
		items = make([]Item, answer.value)
		l.convert(items, raw[:answer.value])
	}
	l.scratch.Put(scratch)
	return items, errorOf(answer.status, nil)
}
