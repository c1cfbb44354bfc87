#!/usr/bin/env bash
# demo.sh BUILD-FOLDER: one model flat out and in real time, then a study. Writes only under BUILD-FOLDER/demo.
set -euo pipefail
samples=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=$(cd "${1:?usage: demo.sh BUILD-FOLDER}" && pwd)

# run SAMPLE [ARGUMENTS]
run() {
    printf '\n$ %s\n' "$*"
    mkdir -p "$build/demo/$1"
    cp "$samples/$1/omnetpp.ini" "$build/demo/$1"
    (cd "$build/demo/$1" && "$build/samples/$1/$1" "${@:2}")
}

echo "1. Two modules pass a ball for three simulated seconds, as fast as the machine can."
run tictoc

printf '\n2. The same program, in step with the wall clock. This is all that changes in omnetpp.ini:\n\n'
sed -n '/^\[RealTime\]/,$s/^/    /p' "$samples/tictoc/omnetpp.ini"
run tictoc -c RealTime

printf '\n3. A study of load against delay in a line of queues, on all cores.\n'
run line -c Study -j 0 --report report.html

printf '\nOpen the report in a browser: %s\n' "$build/demo/line/report.html"
