# with_gcc.sh TICKWORK SAMPLES-FOLDER INCLUDE-FLAGS...
set -euo pipefail
command -v g++ >/dev/null || exit 77
tickwork=$1 samples=$2
gcc=(g++ -std=c++20 "${@:3}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
set -x

"${gcc[@]}" -shared -fPIC "$samples/tictoc/tictoc.cpp" -o tictoc.so
"$tickwork" -l ./tictoc.so "$samples/tictoc/omnetpp.ini" --result-dir="$scratch"

cat >model.cpp <<'END'
#include <tickwork/tickwork.h>
tickwork::Task<int> answer() { co_return 42; }
tickwork::Process ask() { co_await answer(); }
END
"${gcc[@]}" -fsyntax-only model.cpp 2>errors && exit 1
cat errors
grep -q 'error: .*GCC miscompiles coroutines.*CXX=clang++' errors
(($(grep -c error: errors) == 1 && $(wc -l <errors) <= 15))
"${gcc[@]}" -fsyntax-only -DTICKWORK_TRUST_GCC_COROUTINES model.cpp
