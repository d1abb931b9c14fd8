/* The backend for any processor and compiler. It has no kernels, so callers use scalar loops. */
#include "kernels.h"

const wg_backend wg_portable = {.name = "portable"};
