# shellcheck shell=bash
# Follows a page of the manual as a reader would. A block's name is the word after its language, on its opening fence.

# quote PAGE NAME: prints a block, and fails if there is none.
quote() {
  awk -v name="$2" '/^```/ { inside = ($2 == name); found += inside; next } inside; END { exit !found }' "$1"
}

# follow PAGE NAME FOLDER: runs a block of commands in a folder, with no trace of the installed copy. What they print
# must end in the page's `output` block.
follow() {
  local page=$1 commands expected printed
  commands=$(quote "$page" "$2")
  expected=$(quote "$page" output)
  # The pages build the library in dbmf-build. This spares them from compiling its Rust again.
  mkdir "$3/dbmf-build"
  ln -s "$DBMF_SCRATCH/build/cargo" "$3/dbmf-build/cargo"
  if ! printed=$(cd "$3" && env -u CMAKE_PREFIX_PATH -u PKG_CONFIG_PATH -u LD_LIBRARY_PATH DBMF="$DBMF_SOURCE" \
    PREFIX="$PWD/prefix" bash -euc "$commands" 2>&1) || [[ $printed != *"$expected" ]]; then
    printf '%s\n%s: the block %s should end in:\n%s\n' "$printed" "$page" "$2" "$expected" >&2
    return 1
  fi
}
