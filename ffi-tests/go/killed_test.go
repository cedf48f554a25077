// Package killed tests the program of examples/go, which CONSUMER names.
package killed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

type event struct {
	User string `json:"user"`
	Item string `json:"item"`
	Undo bool   `json:"undo,omitempty"`
}

// queues returns the same batches twice: each delivered once, and with a fifth of them followed by an earlier one.
func queues(random *rand.Rand) (clean, repeating []byte) {
	var sent [][]byte
	for sequence := 1; sequence <= 300; sequence++ {
		events := make([]event, 200)
		for i := range events {
			user := random.Intn(600)
			events[i] = event{fmt.Sprint("user ", user), fmt.Sprint("item ", user%12, "/", random.Intn(25)), random.Intn(5) == 0}
		}
		line, _ := json.Marshal(map[string]any{"sequence": sequence, "events": events})
		sent = append(sent, append(line, '\n'))
		if sequence > 1 && random.Intn(5) == 0 {
			repeating = append(repeating, sent[random.Intn(sequence-1)]...)
		}
		repeating = append(repeating, sent[sequence-1]...)
	}
	return bytes.Join(sent, nil), repeating
}

// A run is a consumer's queue and snapshot.
type run struct{ queue, snapshot string }

func newRun(t *testing.T, queue []byte) run {
	folder := t.TempDir()
	r := run{filepath.Join(folder, "queue"), filepath.Join(folder, "snapshot")}
	if err := os.WriteFile(r.queue, queue, 0o600); err != nil {
		t.Fatal(err)
	}
	return r
}

// consume kills the consumer after a while, unless it ends first.
func (r run) consume(t *testing.T, patience time.Duration) (report, log string, killed bool) {
	var out, errors bytes.Buffer
	command := exec.Command(os.Getenv("CONSUMER"), "-every", "4", r.queue, r.snapshot, "user 1", "user 2")
	command.Stdout, command.Stderr = &out, &errors
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(patience, func() { _ = command.Process.Kill() }).Stop()
	err := command.Wait()
	if err != nil && (command.ProcessState.Exited() || bytes.Count(errors.Bytes(), []byte("\n")) > 1) {
		t.Fatalf("%v: %s", err, &errors)
	}
	return out.String(), errors.String(), err != nil
}

func (r run) saved(t *testing.T) []byte {
	snapshot, err := os.ReadFile(r.snapshot)
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func TestAKilledConsumerEndsAsAnUnbrokenOne(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	clean, repeating := queues(random)
	once, unbroken := newRun(t, clean), newRun(t, repeating)
	want, _, _ := once.consume(t, time.Hour)
	began := time.Now()
	if got, _, _ := unbroken.consume(t, time.Hour); got != want {
		t.Fatalf("with repeats: got %q, want %q", got, want)
	}
	patience := time.Since(began) / 8

	starts, kills := map[string]bool{}, 0
	for round := 0; len(starts) < 20; round++ {
		if round == 20 {
			t.Fatalf("the consumer resumed from only %d places", len(starts))
		}
		broken := newRun(t, repeating)
		// Patience grows with each try, so that a slow start cannot make this endless.
		for try := time.Duration(0); ; try++ {
			got, start, killed := broken.consume(t, time.Duration(random.Int63n(int64(patience+try*patience/20))))
			starts[start] = true
			if killed {
				kills++
				continue
			}
			if got != want || !bytes.Equal(broken.saved(t), unbroken.saved(t)) {
				t.Fatalf("after kills the snapshot differs: got %q, want %q", got, want)
			}
			break
		}
	}
	t.Logf("%d kills, %d places to resume from", kills, len(starts))
}
