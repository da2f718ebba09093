# shellcheck shell=bash
# The one file that the scripts source. Nothing here reads stdin or writes to stdout on a script's
# behalf, because `scripts/keima gtp` speaks GTP on both.

set -euo pipefail
shopt -s inherit_errexit

root=$(readlink -f "${BASH_SOURCE[0]%/*}/../..")
build_dir=$root/build
bundle_dir=$root/bundle

say() { printf 'keima: %s\n' "$*" >&2; }

die() {
  say "$@"
  exit 1
}

usage() {
  printf 'usage: %s\n' "$*" >&2
  exit 2
}

# locked FILE COMMAND... runs COMMAND in a subshell, alone among the users of FILE. The kernel frees
# the lock however its holder ends.
locked() (
  command -v flock >/dev/null || die "flock is missing: install util-linux"
  { mkdir -p "${1%/*}" && exec 9>>"$1"; } 2>/dev/null || die "cannot write to ${1%/*}"
  if ! flock --wait 2 9; then
    say "waiting for another process that holds $1"
    flock 9
  fi
  "${@:2}" </dev/null >&2
)

# shellcheck source=scripts/lib/environment.sh
source "$root/scripts/lib/environment.sh"
# shellcheck source=scripts/lib/system.sh
source "$root/scripts/lib/system.sh"
# shellcheck source=scripts/lib/build.sh
source "$root/scripts/lib/build.sh"
# shellcheck source=scripts/lib/testing.sh
source "$root/scripts/lib/testing.sh"
