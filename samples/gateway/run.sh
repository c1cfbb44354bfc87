#!/bin/bash
# Fails the gateway live, replays the failure, and tests the mended one with the same recording: run.sh GATEWAY-PROGRAM
set -euo pipefail
here=$(dirname "$0")
results=$PWD/results
gateway=("${1:?give the path of the gateway program}" -s "$here/omnetpp.ini" "--result-dir=$results")
bench=$(mktemp -d)
trap 'rm -r "$bench"' EXIT

echo "== Live"
"${gateway[@]}" --real-time-limit=60s "--*.serial.symlink=\"$bench/pty\"" "--*.server.portFile=\"$bench/port\"" &
timeout 60 python3 "$here/bench.py" "$bench/pty" "$bench/port"
wait $! && exit 1

echo "== The recording"
"${gateway[0]}" --list-recording "$results/failure.rec"

echo "== Its replay fails in the same way"
"${gateway[@]}" -c Replay && exit 1

echo "== The mended gateway, on the same input"
"${gateway[@]}" -c Mended
echo "It passes."
