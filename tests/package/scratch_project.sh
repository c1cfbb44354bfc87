# Sourced by the package tests: enters a copy of project/ that is outside the tree and is deleted at the end.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$(dirname "${BASH_SOURCE[0]}")/project/." "$scratch"
cd "$scratch"

fail() {
    echo "$1" >&2
    exit 1
}
