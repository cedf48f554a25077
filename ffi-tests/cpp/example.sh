#!/usr/bin/env bash
# example.sh PROGRAM: the recommender answers while its log grows, is killed, and restarts to the same end as an
# unbroken run.
set -euo pipefail
program=$(realpath "$1")
cd "$(mktemp -d -p .)"
export TSAN_OPTIONS=halt_on_error=1
fail() {
  echo "$program: $*" >&2
  exit 1
}

# User u likes the items of group u % 8.
awk 'BEGIN { srand(1); for (i = 0; i < 30000; i++) { u = int(rand() * 2000); print "user" u "\tgroup" u % 8 "-" int(rand() * 30) } }' >whole.log
echo user3 | "$program" whole.log unbroken.dbmf >answer
grep -qE '^user3(\sgroup3-[0-9]+){5}$' answer || fail "user3 got: $(cat answer)"

# The pieces end in the middle of lines.
split --number=40 --numeric-suffixes=10 whole.log piece
cp piece10 growing.log
yes user3 | "$program" growing.log resumed.dbmf >answers &
serving=$!
trap 'kill -KILL $serving 2>/dev/null || true' EXIT
await() {
  for ((tries = 0; tries < 3000; tries++)); do
    if "$@"; then return; fi
    kill -0 $serving || fail "it ended by itself"
    sleep 0.02
  done
  fail "it never got to: $*"
}
saved_again() { ! cmp -s resumed.dbmf earlier.dbmf; }
await test -s answers
await test -e resumed.dbmf
cp resumed.dbmf earlier.dbmf
for piece in piece{11..40}; do
  cat "$piece" >>growing.log
  sleep 0.03
done
await saved_again
kill -KILL $serving || fail "it ended by itself"
wait $serving 2>/dev/null || true
trap - EXIT

# Spoil the start of the log: a restart that read it again would fail.
cat piece{41..49} >>growing.log
printf '\t' | dd of=growing.log conv=notrunc status=none
echo user3 | "$program" growing.log resumed.dbmf | cmp - answer
cmp resumed.dbmf unbroken.dbmf
if "$program" growing.log fresh.dbmf </dev/null 2>message; then fail "it took a bad line"; fi
grep -q 'expected user<TAB>item' message
