// A stand-in for the CUDA driver.
#include <cuda.h>

#include "standin/runtime.h"
using namespace standin;

#define RETURN(status) { return CUresult(status); }
static char context;

CUresult cuInit(unsigned flags) RETURN(flags ? invalid : ok)
CUresult cuDriverGetVersion(int* version) RETURN((*version = VERSION, ok))
CUresult cuGetErrorString(CUresult, const char** text) RETURN((*text = "stand-in", ok))
CUresult cuDeviceGetCount(int* count) RETURN((*count = 1, ok))
CUresult cuDeviceGet(CUdevice* device, int index) RETURN((*device = index, ok))
CUresult cuDeviceGetName(char* name, int size, CUdevice) RETURN((strncpy(name, "stand-in", size), ok))
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) RETURN((*bytes = memory, ok))

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  *value = std::map<int, int>{
      {CU_DEVICE_ATTRIBUTE_WARP_SIZE, 32},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 5},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, INT32_MAX},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 6},
      {CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED, POOLS},
  }[attribute];
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* c, CUdevice) RETURN((*c = CUcontext(&context), objects++, ok))
CUresult cuDevicePrimaryCtxRelease(CUdevice) RETURN((objects--, ok))
CUresult cuCtxSetCurrent(CUcontext c) RETURN(require(current = c == CUcontext(&context)))

CUresult cuStreamCreate(CUstream* s, unsigned flags) RETURN(create(s, &stream, flags == CU_STREAM_NON_BLOCKING))
CUresult cuStreamDestroy(CUstream s) RETURN(destroy(s, &stream))
CUresult cuStreamSynchronize(CUstream s) RETURN(require(s == CUstream(&stream)))

CUresult cuMemPoolCreate(CUmemoryPool* p, const CUmemPoolProps* props)
    RETURN(create(p, &pool, POOLS && props->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
                                props->location.type == CU_MEM_LOCATION_TYPE_DEVICE))
CUresult cuMemPoolSetAttribute(CUmemoryPool, CUmemPool_attribute attribute, void* value)
    RETURN(require(attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD && *(uint64_t*)value == UINT64_MAX))
CUresult cuMemPoolTrimTo(CUmemoryPool p, size_t keep) RETURN(trim(p, keep))
CUresult cuMemPoolDestroy(CUmemoryPool p) RETURN(destroy(p, &pool))
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* p, size_t bytes, CUmemoryPool from, CUstream s)
    RETURN(allocate(p, bytes, from == CUmemoryPool(&pool) && s == CUstream(&stream)))
CUresult cuMemFreeAsync(CUdeviceptr p, CUstream s) RETURN(release((void*)p, POOLS && s == CUstream(&stream)))
CUresult cuMemAlloc(CUdeviceptr* p, size_t bytes) RETURN(allocate(p, bytes, !POOLS))
CUresult cuMemHostAlloc(void** p, size_t bytes, unsigned flags) RETURN(pin(p, bytes, flags))
CUresult cuMemFreeHost(void* p) RETURN(unpin(p))
CUresult cuMemFree(CUdeviceptr p) RETURN(release((void*)p, !POOLS))

CUresult cuMemcpyHtoDAsync(CUdeviceptr dst, const void* src, size_t n, CUstream s) RETURN(copy((void*)dst, src, n, s))
CUresult cuMemcpyDtoHAsync(void* dst, CUdeviceptr src, size_t n, CUstream s) RETURN(copy(dst, (void*)src, n, s))
CUresult cuMemcpyDtoDAsync(CUdeviceptr dst, CUdeviceptr src, size_t n, CUstream s) RETURN(copy((void*)dst, (void*)src, n, s))
CUresult cuMemsetD8Async(CUdeviceptr dst, unsigned char value, size_t n, CUstream s) RETURN(fill((void*)dst, value, n, s))

CUresult cuModuleLoadData(CUmodule* m, const void* image) RETURN(create(m, &module, !memcmp(image, "\177ELF", 4)))
CUresult cuModuleUnload(CUmodule m) RETURN(destroy(m, &module))
CUresult cuModuleGetFunction(CUfunction* f, CUmodule m, const char* name) RETURN(find(f, m, name))

CUresult cuLaunchKernel(CUfunction f, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned shared, CUstream s, void** params, void** extra) {
  if (gridY * gridZ * blockY * blockZ != 1 || shared || params) return CUDA_ERROR_INVALID_VALUE;
  return CUresult(launch(f, gridX * blockX, s, extra,
                         {CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE, CU_LAUNCH_PARAM_END}));
}
