# fetched.sh SOURCE-FOLDER: configures a user's project that fetches Tickwork, and reads what it would compile.
source "$(dirname "$0")/scratch_project.sh"

CXXFLAGS= "$CMAKE" -B build -DFETCH_TICKWORK_FROM="$1" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

ours=build/_deps/tickwork-build
[[ -d $ours/core ]] || fail "the library is not built"
[[ ! -e $ours/tests && ! -e $ours/samples ]] || fail "tests or samples are built"
grep '"command".*/line\.cpp' build/compile_commands.json >own_commands || fail "the user's model is not built"
! grep -E -e ' -(W|O|ffp|fno)' own_commands || fail "flags leak into the user's targets"
grep -qx 'CMAKE_BUILD_TYPE:STRING=' build/CMakeCache.txt || fail "the user's build type was changed"
