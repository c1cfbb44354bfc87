// A class that the tests load from two libraries.

#include <tickwork/tickwork.h>

class Twin : public tickwork::Module {};
TICKWORK_REGISTER_CLASS(Twin);
