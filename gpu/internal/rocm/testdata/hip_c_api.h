// The HIP runtime as C sees it. In C++, templates overload some functions, and
// then their signatures cannot be deduced.
#include <stdbool.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#pragma push_macro("__cplusplus")
#undef __cplusplus
#include <hip/hip_runtime_api.h>
#pragma pop_macro("__cplusplus")
