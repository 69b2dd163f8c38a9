// A stand-in for the HIP runtime.
#include <hip/hip_runtime_api.h>

#include "standin/runtime.h"
using namespace standin;

#define RETURN(status) { return hipError_t(status); }

hipError_t hipInit(unsigned flags) RETURN(flags ? invalid : ok)
hipError_t hipRuntimeGetVersion(int* version) RETURN((*version = 60342134, ok))
const char* hipGetErrorString(hipError_t) { return "stand-in"; }
hipError_t hipGetLastError() RETURN(ok)
hipError_t hipGetDeviceCount(int* count) RETURN((*count = 1, ok))
hipError_t hipDeviceGet(hipDevice_t* device, int index) RETURN((*device = index, ok))
hipError_t hipSetDevice(int device) RETURN(require(current = device == 0))
hipError_t hipDeviceGetName(char* name, int size, hipDevice_t) RETURN((strncpy(name, "stand-in", size), ok))
hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t) RETURN((*bytes = memory, ok))

// The packaged headers are too old for this function, so its layout is spelled out.
extern "C" hipError_t hipGetDevicePropertiesR0600(char* properties, int)
    RETURN((memset(properties, '?', 1472), strcpy(properties + 1160, "gfx90a:sramecc+:xnack-"), ok))

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int) {
  *value = std::map<int, int>{
      {hipDeviceAttributeWarpSize, 64},
      {hipDeviceAttributeMultiprocessorCount, 5},
      {hipDeviceAttributeMaxGridDimX, INT32_MAX},
      {hipDeviceAttributeMemoryPoolsSupported, POOLS},
  }[attribute];
  return hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t* s, unsigned flags) RETURN(create(s, &stream, flags == hipStreamNonBlocking))
hipError_t hipStreamDestroy(hipStream_t s) RETURN(destroy(s, &stream))
hipError_t hipStreamSynchronize(hipStream_t s) RETURN(require(s == hipStream_t(&stream)))

hipError_t hipMemPoolCreate(hipMemPool_t* p, const hipMemPoolProps* props)
    RETURN(create(p, &pool, POOLS && props->allocType == hipMemAllocationTypePinned &&
                                props->location.type == hipMemLocationTypeDevice))
hipError_t hipMemPoolSetAttribute(hipMemPool_t, hipMemPoolAttr attribute, void* value)
    RETURN(require(attribute == hipMemPoolAttrReleaseThreshold && *(uint64_t*)value == UINT64_MAX))
hipError_t hipMemPoolTrimTo(hipMemPool_t p, size_t keep) RETURN(trim(p, keep))
hipError_t hipMemPoolDestroy(hipMemPool_t p) RETURN(destroy(p, &pool))
hipError_t hipMallocFromPoolAsync(void** p, size_t bytes, hipMemPool_t from, hipStream_t s)
    RETURN(allocate(p, bytes, from == hipMemPool_t(&pool) && s == hipStream_t(&stream)))
hipError_t hipFreeAsync(void* p, hipStream_t s) RETURN(release(p, POOLS && s == hipStream_t(&stream)))
hipError_t hipMalloc(void** p, size_t bytes) RETURN(allocate(p, bytes, !POOLS))
hipError_t hipHostMalloc(void** p, size_t bytes, unsigned flags) RETURN(pin(p, bytes, flags))
hipError_t hipHostFree(void* p) RETURN(unpin(p))
hipError_t hipFree(void* p) RETURN(release(p, !POOLS))

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, void* src, size_t n, hipStream_t s) RETURN(copy(dst, src, n, s))
hipError_t hipMemcpyDtoHAsync(void* dst, hipDeviceptr_t src, size_t n, hipStream_t s) RETURN(copy(dst, src, n, s))
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t n, hipStream_t s) RETURN(copy(dst, src, n, s))
hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t n, hipStream_t s) RETURN(fill(dst, value, n, s))

hipError_t hipModuleLoadData(hipModule_t* m, const void* image) RETURN(create(m, &module, !memcmp(image, "\177ELF", 4)))
hipError_t hipModuleUnload(hipModule_t m) RETURN(destroy(m, &module))
hipError_t hipModuleGetFunction(hipFunction_t* f, hipModule_t m, const char* name) RETURN(find(f, m, name))

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                                 unsigned blockY, unsigned blockZ, unsigned shared, hipStream_t s, void** params,
                                 void** extra) {
  if (gridY * gridZ * blockY * blockZ != 1 || shared || params) return hipErrorInvalidValue;
  return hipError_t(launch(f, gridX * blockX, s, extra,
                           {HIP_LAUNCH_PARAM_BUFFER_POINTER, HIP_LAUNCH_PARAM_BUFFER_SIZE, HIP_LAUNCH_PARAM_END}));
}
