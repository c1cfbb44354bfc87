#!/bin/bash
# Runs the plant against the controller, then replays the run without it: run.sh PLANT-PROGRAM [OPTION...]
set -euo pipefail
here=$(dirname "$0")
plant=("${1:?give the path of the udp_plant program}" "$here/omnetpp.ini" "--result-dir=$PWD/results" "${@:2}")

coproc controller { exec python3 "$here/controller.py"; }
trap "kill $controller_PID" EXIT
read -r port <&"${controller[0]}"

live=$("${plant[@]}" "--**.peerPort=$port")
echo "$live"
fingerprint=$(grep -i fingerprint <<<"$live" | grep -oE '[0-9a-f]{16}')

echo
"${plant[@]}" --scheduler-class=ReplayScheduler "--fingerprint=$fingerprint"
echo "The live run and its replay agree: $fingerprint"
