# shellcheck shell=bash
# What scripts/test and scripts/long-test share. They source it from the top of the checkout.

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
export PATH=$CARGO_TARGET_DIR/tools/bin:$PATH
if [[ -n ${DBMF_DATA:-} ]]; then DBMF_DATA=$(realpath "$DBMF_DATA"); fi

fail() {
  echo "$*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

lacking=()

# want PACKAGE [COMMAND...]: notes a Debian package if COMMAND fails, or with no COMMAND, if no program has its name.
want() {
  if (($# == 1)); then set -- "$1" has "$1"; fi
  "${@:2}" &>/dev/null || lacking+=("$1")
}

install_lacking() {
  ((${#lacking[@]} > 0)) || return 0
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  has apt-get || fail "Please install these, by their Debian names, and run this again: ${lacking[*]}"
  if ((EUID != 0)); then
    has sudo || fail "Please run this as root, and then try again: apt-get install ${lacking[*]}"
    as_root=(sudo "${as_root[@]}")
  fi
  echo "Installing with apt-get: ${lacking[*]}"
  "${as_root[@]}" apt-get update -qq || fail "apt-get update failed"
  "${as_root[@]}" apt-get install -qq -y --no-install-recommends "${lacking[@]}" >/dev/null ||
    fail "Could not install: ${lacking[*]}"
  lacking=()
}

# want_crate NAME VERSION: builds a tool into target/tools, unless that version is on the path.
want_crate() {
  if [[ $("$1" --version 2>/dev/null) != "$1 $2" ]]; then
    echo "Installing with cargo, into $CARGO_TARGET_DIR/tools: $1 $2"
    cargo install --quiet --locked --debug --root "$CARGO_TARGET_DIR/tools" "$1@$2" || fail "Could not install $1"
    hash -r
  fi
}

# test_binary CARGO_ARGUMENT...: builds tests/model, and prints where it is.
test_binary() {
  cargo test --no-run --message-format=json-render-diagnostics "$@" |
    sed -nE 's/.*"executable":"([^"]*\/model-[0-9a-f]+)".*/\1/p' | grep .
}

# portable_results [EMULATOR...] TEST_BINARY: prints the kernel in use, and checksums that must not depend on it.
portable_results() { "$@" portable:: --nocapture | grep -E '^(kernel|checksums) '; }

# same_results EXPECTED KERNEL EMULATOR... TEST_BINARY, where EXPECTED came from portable_results.
same_results() {
  local found
  found=$(portable_results "${@:3}")
  diff <(echo "kernel $2" && grep ^checksums <<<"$1") - <<<"$found"
  echo "the same results with the $2 kernel: ${*:3:$#-3}"
}

# run_steps STEP...: calls step_STEP for each, goes on after a failure, and sums up.
run_steps() {
  local step start status failed=() summary=()
  for step in "$@"; do
    declare -F "step_$step" >/dev/null || fail "There is no step called '$step'."
  done
  for step in "$@"; do
    echo "==== $step"
    start=$SECONDS
    # In a condition, `set -e` would not reach into the step.
    set +e
    (
      set -e
      "step_$step"
    )
    status=$?
    set -e
    ((status == 0)) || failed+=("$step")
    summary+=("$step $((SECONDS - start)) s")
  done
  printf '==== %s\n' "${summary[@]}"
  ((${#failed[@]} == 0)) || fail "FAILED: ${failed[*]}"
  echo "All passed."
}
