#!/usr/bin/env bash
# check.sh SOURCE COMPILE-COMMAND...: the compiler's errors must hold each text that SOURCE expects.
set -uo pipefail
source=$1
shift
errors=$("$@" -fsyntax-only "$source" 2>&1 | grep 'error:\|= delete;')
# Preprocessing drops what is no mistake with this compiler.
expectations=$("$@" -E -C "$source" | grep '^ *// expect: ' | sed 's|^ *// expect: ||') || exit
status=0
while read -r expected; do
    grep -qF -- "$expected" <<<"$errors" || { echo "The compiler did not say: $expected" && status=1; }
done <<<"$expectations"
[ $status = 0 ] || echo "$errors"
exit $status
