package dbmf_test

import (
	"bytes"
	"context"
	"errors"
	"math/rand"
	"reflect"
	"sort"
	"testing"

	"dbmf"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func fails(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %v", err, kind)
	}
}

func names(all ...string) (ids []dbmf.ID) {
	for _, name := range all {
		ids = append(ids, dbmf.Name(name))
	}
	return ids
}

func sorted(ids []dbmf.ID) []dbmf.ID {
	sort.Slice(ids, func(i, j int) bool { return ids[i].String() < ids[j].String() })
	return ids
}

func snapshot(model *dbmf.Model) []byte {
	var out bytes.Buffer
	must(model.WriteTo(&out))
	return out.Bytes()
}

func sameModel(t *testing.T, got, want *dbmf.Model) {
	t.Helper()
	if !bytes.Equal(snapshot(got), snapshot(want)) {
		t.Errorf("the snapshots differ: got %+v, want %+v", must(got.Stats()), must(want.Stats()))
	}
}

// teaRoom has two factors and no error: ann, bob and cy like tea, jam and scones; di, ed, flo and gus like ale and pie.
func teaRoom() *dbmf.Model {
	model := must(dbmf.New(dbmf.Options{Rank: 2}))
	for _, group := range []dbmf.Members{
		{Rows: names("ann", "bob", "cy"), Columns: names("tea", "jam", "scones")},
		{Rows: names("di", "ed", "flo", "gus"), Columns: names("ale", "pie")},
	} {
		for _, row := range group.Rows {
			for _, column := range group.Columns {
				must(model.Add(row, column))
			}
		}
	}
	check(model.Fit(ctx, dbmf.FitOptions{}))
	return model
}

// stream has four noisy groups of 100 rows and 20 columns, with repeats.
func stream(events int) (rows, columns []uint64) {
	random := rand.New(rand.NewSource(7))
	for len(rows) < events {
		row, column := random.Intn(400), random.Intn(80)
		if random.Intn(10) > 0 {
			column = row/100*20 + column%20
		}
		rows, columns = append(rows, uint64(row)), append(columns, uint64(column))
	}
	return rows, columns
}

func streamed(options dbmf.Options, events int) *dbmf.Model {
	model := must(dbmf.New(options))
	rows, columns := stream(events)
	must(model.AddKeys(ctx, rows, columns))
	return model
}

// A watched context calls a function whenever it is asked whether it has ended, which the library does as it works.
type watched struct {
	context.Context
	asked func() error
}

func (w watched) Err() error { return w.asked() }

// endingAfter returns a context that ends once it has been asked this often.
func endingAfter(questions int) context.Context {
	return watched{ctx, func() error {
		if questions--; questions < 0 {
			return context.Canceled
		}
		return nil
	}}
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

type readerFunc func([]byte) (int, error)

func (r readerFunc) Read(p []byte) (int, error) { return r(p) }

func panicOf(body func()) (value any) {
	defer func() { value = recover() }()
	body()
	return nil
}
