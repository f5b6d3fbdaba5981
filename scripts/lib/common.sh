# shellcheck shell=bash disable=SC2034
# Shared by every script: the checkout, the cache and its resumable steps. Runs on macOS's bash 3.2.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
cache=${METAL2VULKAN_CACHE:-$HOME/.cache/metal2vulkan}
[[ $cache == /* ]] || cache=$PWD/$cache

say() { printf 'metal2vulkan: %s\n' "$*" >&2; }

fail() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

sha256() { shasum -a 256 | cut -d ' ' -f 1; }

# A short name for whatever comes in on standard input.
key() { sha256 | cut -c 1-12; }

# locked NAME COMMAND...: runs the command while no other process runs one under that name.
# The kernel drops the lock with its last holder, so an interrupted run leaves none behind.
locked() {
  local name=$1
  shift
  mkdir -p "$cache/locks"
  (
    # Perl's flock is on both Linux and macOS; flock(1) is not.
    perl -MFcntl=:flock -e '
      open my $lock, ">&=", 9 or die "cannot open the lock: $!\n";
      exit if flock $lock, LOCK_EX | LOCK_NB;
      warn "metal2vulkan: waiting for another run that works on $ARGV[0]\n";
      flock $lock, LOCK_EX or die "cannot lock $ARGV[0]: $!\n";
    ' "$name"
    "$@"
  ) 9>"$cache/locks/$name"
}

# once FOLDER DESCRIPTION COMMAND...: has the command fill the folder, unless a run finished that.
once() {
  [[ -e $1/.complete ]] || locked "$(basename "$1")" fill_folder "$@"
}

fill_folder() {
  local folder=$1 description=$2
  shift 2
  [[ ! -e $folder/.complete ]] || return 0
  say "$description"
  rm -rf "$folder"
  "$@"
  touch "$folder/.complete"
}
