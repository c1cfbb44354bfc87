# installed.sh BUILD-FOLDER: installs, moves the installation, and builds and runs a user's project against it.
source "$(dirname "$0")/scratch_project.sh"

"$CMAKE" --install "$1" --prefix "$scratch/first place" >/dev/null
mv "first place" "second place"
"$CMAKE" -B build -DCMAKE_PREFIX_PATH="$scratch/second place"
"$CMAKE" --build build
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/second place" -name tickwork.pc)") make line
[[ -s build/line_fmu.fmu ]] || fail "no FMU was packed"

# statistics_of NAME COMMAND...
statistics_of() {
    "${@:2}" --result-dir="$scratch/$1"
    # The real-time scheduler adds figures of its own.
    grep -hE '^(scalar|statistic|field) ' "$1"/*.sca | grep -v '^scalar Line lateness:' >"$1.txt"
}
tickwork="second place/bin/tickwork"
statistics_of linked build/line
statistics_of made ./line
statistics_of live build/line -c Live
statistics_of loaded "$tickwork" -l build/libline_model.so
XDG_CACHE_HOME=$scratch/cache CXXFLAGS=-O0 LDFLAGS= statistics_of compiled "$tickwork" line.cpp
statistics_of counted "$tickwork" -l build/libline_model.so -l build/libcounting.so --scheduler-class=Counting

grep -q 'Line.sink delay' linked.txt || fail "the sink's statistic is missing"
for run in made live loaded compiled counted; do
    diff linked.txt $run.txt || fail "the $run run gave other statistics"
done
