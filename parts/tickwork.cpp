// Shows that the one header which users include needs no other before it.
#include <tickwork/tickwork.h>
