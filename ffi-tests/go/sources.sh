# shellcheck shell=bash
export GOCACHE=$DBMF_SCRATCH/go-cache GOPROXY=off GOFLAGS=-buildvcs=false

# copy_go_modules [FOLDER...]: copies hosts/go and these folders of the checkout to the same paths under the current one.
# Go's cache does not notice that the library has changed or moved, but does build anew what lies in a new folder.
copy_go_modules() {
  tar -C "$DBMF_SOURCE" -cf - hosts/go "$@" | tar -xf -
}
