/* Finds the backends that this processor runs. Compiled for the baseline instruction set. */
#include "kernels.h"

extern const wg_backend wg_portable, wg_avx2, wg_avx512, wg_neon;

const wg_backend *wg_backend_at(int index)
{
    if (index == 0)
        return &wg_portable;
#if defined(WG_X86)
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("popcnt"))
        return NULL;
    if (index == 1)
        return &wg_avx2;
    if (index == 2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi"))
        return &wg_avx512;
#elif defined(WG_NEON)
    if (index == 1)
        return &wg_neon;
#endif
    return NULL;
}
