package dbmf_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"testing"
	"testing/iotest"

	"dbmf"
)

var _ io.WriterTo = (*dbmf.Model)(nil)

func TestSnapshotsShareAStreamAndGoOnAlike(t *testing.T) {
	model := streamed(dbmf.Options{Rank: 4}, 12000)
	position := bytes.Repeat([]byte{0, 1, 2}, 9000)
	var out bytes.Buffer
	size := must(model.Save(ctx, &out, position))
	equal(t, size, int64(out.Len()))
	must(model.WriteTo(&out))
	out.WriteString("rest")

	first, second := must(dbmf.Load(ctx, iotest.OneByteReader(&out))), must(dbmf.Load(ctx, &out))
	equal(t, out.String(), "rest")
	equal(t, must(first.HostBytes()), position)
	equal(t, must(second.HostBytes()), nil)
	columns, rows := stream(2000)
	must(model.AddKeys(ctx, rows, columns))
	must(first.AddKeys(ctx, rows, columns))
	sameModel(t, first, model)
	sameModel(t, must(dbmf.Load(ctx, iotest.DataErrReader(bytes.NewReader(snapshot(model))))), model)
}

func TestBadSnapshotsAreRefused(t *testing.T) {
	saved := snapshot(teaRoom())
	for size := range saved {
		fails(t, errorOf(dbmf.Load(ctx, bytes.NewReader(saved[:size]))), dbmf.ErrCorrupt)
	}
	fails(t, errorOf(dbmf.Load(ctx, bytes.NewReader(saved), dbmf.MemoryLimit(100))), dbmf.ErrOutOfMemory)
	fails(t, errorOf(dbmf.Load(endingAfter(1), bytes.NewReader(saved))), context.Canceled)
	// The format's version follows eight bytes of magic.
	saved[8] = 99
	fails(t, errorOf(dbmf.Load(ctx, bytes.NewReader(saved))), dbmf.ErrNewerFormat)
}

func TestTheFailuresOfReadersAndWritersReachTheCaller(t *testing.T) {
	model, broken := teaRoom(), errors.New("broken")
	for _, err := range []error{
		errorOf(dbmf.Load(ctx, iotest.ErrReader(broken))),
		errorOf(model.WriteTo(writerFunc(func([]byte) (int, error) { return 0, broken }))),
	} {
		fails(t, err, broken)
		fails(t, err, dbmf.ErrIO)
	}
	size, err := model.WriteTo(writerFunc(func([]byte) (int, error) { return 1, nil }))
	equal(t, size, 1)
	fails(t, err, io.ErrShortWrite)
	fails(t, errorOf(model.Save(endingAfter(1), io.Discard, nil)), context.Canceled)

	explode := func([]byte) (int, error) { panic("surprise") }
	equal(t, panicOf(func() { must(dbmf.Load(ctx, readerFunc(explode))) }), "surprise")
	equal(t, panicOf(func() { must(model.WriteTo(writerFunc(explode))) }), "surprise")
	equal(t, must(model.Add(dbmf.Key(1), dbmf.Key(1))), true)
}
