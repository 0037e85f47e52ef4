// A plug-in that calls one function. It must neither export nor keep the others.

#include <widehit.h>

uint32_t plugin(void) { return wh_version(); }
