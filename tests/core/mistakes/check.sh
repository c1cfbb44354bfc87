#!/usr/bin/env bash
# check.sh SOURCE COMPILE-COMMAND...: the compiler's errors must hold each text that SOURCE expects.
set -u
source=$1
shift
errors=$("$@" -fsyntax-only "$source" 2>&1 | grep 'error:')
status=0
while read -r expected; do
    grep -qF -- "$expected" <<<"$errors" || { echo "The compiler did not say: $expected" && status=1; }
done < <(sed -n 's|^ *// expect: ||p' "$source")
[ $status = 0 ] || echo "$errors"
exit $status
