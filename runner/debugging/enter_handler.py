"""For gdb: runs the program, and goes on from the trap of debug-at-event to the first line of the model's handler."""

import linecache
import re

import gdb  # type: ignore

MOST_STEPS = 20000
LIBRARY_FILE = re.compile(r"^/usr/(include|lib)/|/include/(tickwork|c\+\+|fmt|cereal)/")
# A message may be moved, and a coroutine's frame made, on the way to the handler.
CONSTRUCTOR = re.compile(r"\b(\w+)(<.*>)?::~?\1(\(.*\))?$")


def is_in_handler(frame: gdb.Frame) -> bool:
    source = frame.find_sal().symtab
    return (source is not None and "libtickwork.so" not in source.objfile.filename
            and not re.search(r"/lib(c|m|stdc\+\+|gcc_s)\.so|/ld-|/\.build-id/", source.objfile.filename)
            and not LIBRARY_FILE.search(source.fullname()) and not CONSTRUCTOR.search(frame.name() or ""))


def quietly(command: str) -> None:
    gdb.execute(command, to_string=True)


def has_debug_information(class_name: str) -> bool:
    try:
        quietly("with language c++ -- python gdb.lookup_type(%r)" % class_name)
    except gdb.error:
        return False
    return True


def skip_prologue() -> None:
    """Until it is over, the arguments cannot be read."""
    frame = gdb.newest_frame()
    first, last = frame.pc(), frame.find_sal().last
    if frame.type() == gdb.NORMAL_FRAME and first == int(frame.function().value().address):
        while first <= gdb.newest_frame().pc() <= last:
            quietly("nexti")


def step_to_handler(is_process: bool) -> bool:
    """A coroutine is entered at its head, and jumps to where it waited; GCC files the jump under its last brace."""
    entered, head = None, 0
    for _ in range(MOST_STEPS):
        frame = gdb.newest_frame()
        if is_in_handler(frame):
            if not is_process:
                skip_prologue()
                return True
            place = frame.find_sal()
            entered, head = entered or frame, head or place.line
            if place.line > head and not linecache.getline(place.symtab.fullname(), place.line).strip().startswith("}"):
                return True
        elif entered is not None and not entered.is_valid():
            return False  # It is written on one line.
        # These never call a handler, and may be long.
        is_aside = re.match(r"(__libc_|__GI_+(libc_)?)?(malloc|free)\b|operator (new|delete)", frame.name() or "")
        quietly("finish" if is_aside and frame.type() == gdb.NORMAL_FRAME else "stepi")
    return False


def enter_handler() -> None:
    name = gdb.parse_and_eval("*(const char**)&tickworkTrappedClass")
    if not name:
        gdb.execute("info program")  # It has stopped for something else.
        return
    class_name = name.string()
    is_process = bool(gdb.parse_and_eval("*(char*)&tickworkTrappedIsProcess"))
    dispatch = int(gdb.parse_and_eval("*(unsigned long*)&tickworkTrappedDispatch"))
    quietly(f"tbreak *{dispatch} thread {gdb.selected_thread().num}")
    quietly("with scheduler-locking on -- continue")
    if not has_debug_information(class_name):
        print(f"{class_name} has no debug information, so this is the kernel's call of its handler; compile with -g.")
        return
    quietly("set scheduler-locking on")
    try:
        if not step_to_handler(is_process):
            print("No line of the handler was met; it may have run by now.")
    finally:
        quietly("set scheduler-locking replay")


quietly("set suppress-cli-notifications on")
try:
    gdb.execute("run")
    if gdb.selected_inferior().pid != 0:
        enter_handler()
finally:
    quietly("set suppress-cli-notifications off")
if gdb.selected_inferior().pid != 0:
    gdb.execute("frame")
