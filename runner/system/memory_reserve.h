#pragma once

namespace tickwork::detail {

/// Sets address space aside, so that a run which uses up all memory can still say where, and save its results. It is
/// never touched, and so costs no memory until then. Forked processes get a reserve of their own.
///
/// One half is given up when an allocation fails while an exception is being handled, as the kernel then gathers the
/// results. That may take all of it, so the other half waits for releaseMemoryReserve().
void keepMemoryReserve();

void releaseMemoryReserve();

}  // namespace tickwork::detail
