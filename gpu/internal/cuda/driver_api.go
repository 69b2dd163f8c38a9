package cuda

import (
	"cmp"

	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// driverAPI is what Spargo uses of cuda.h.
type driverAPI struct {
	native.Runtime

	retainContext  func(context *dl.Handle, device int32) native.Status
	releaseContext func(device int32) native.Status
	setContext     dl.Fast[func(context dl.Handle) native.Status]
	errorString    func(status native.Status, text **byte) native.Status

	majorAttribute, minorAttribute, hostPagesAttribute int32
}

func declareDriver(t *dl.Table) *driverAPI {
	a := new(driverAPI)
	t.Func("cuInit", &a.Init)
	t.Func("cuDriverGetVersion", &a.Version)
	t.Func("cuGetErrorString", &a.errorString)
	a.OutOfMemory = t.Const("CUDA_ERROR_OUT_OF_MEMORY", 2)
	a.Explain = func(status native.Status) string {
		var text *byte
		a.errorString(status, &text)
		return cmp.Or(dl.GoString(text), "unknown error")
	}

	t.Func("cuDeviceGetCount", &a.DeviceCount)
	t.Func("cuDeviceGet", &a.Device)
	t.Func("cuDeviceGetName", &a.DeviceName)
	t.Func("cuDeviceTotalMem_v2", &a.DeviceMemory)
	t.Func("cuDeviceGetAttribute", &a.DeviceAttribute)
	a.MaxGridAttribute = t.Const("CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X", 5)
	a.WaveAttribute = t.Const("CU_DEVICE_ATTRIBUTE_WARP_SIZE", 10)
	a.ProcessorsAttribute = t.Const("CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT", 16)
	a.majorAttribute = t.Const("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR", 75)
	a.minorAttribute = t.Const("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR", 76)
	a.hostPagesAttribute = t.Const("CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES", 100)
	a.PoolsAttribute = t.Const("CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED", 115)

	t.Func("cuDevicePrimaryCtxRetain", &a.retainContext)
	t.Func("cuDevicePrimaryCtxRelease_v2", &a.releaseContext)
	t.Func("cuCtxSetCurrent", &a.setContext)

	t.Func("cuStreamCreate", &a.CreateStream)
	t.Func("cuStreamDestroy_v2", &a.DestroyStream)
	t.Func("cuStreamSynchronize", &a.SyncStream)
	a.NonBlockingStream = t.Const("CU_STREAM_NON_BLOCKING", 1)

	t.Func("cuMemPoolCreate", &a.CreatePool)
	t.Func("cuMemPoolSetAttribute", &a.SetPoolAttribute)
	t.Func("cuMemPoolTrimTo", &a.TrimPool)
	t.Func("cuMemPoolDestroy", &a.DestroyPool)
	t.Func("cuMemAllocFromPoolAsync", &a.PoolAlloc)
	t.Func("cuMemFreeAsync", &a.PoolFree)
	t.Func("cuMemAlloc_v2", &a.PlainAlloc)
	t.Func("cuMemFree_v2", &a.PlainFree)
	t.Struct("CUmemPoolProps", native.PoolProperties{})
	a.PinnedAllocation = t.Const("CU_MEM_ALLOCATION_TYPE_PINNED", 1)
	a.DeviceLocation = t.Const("CU_MEM_LOCATION_TYPE_DEVICE", 1)
	a.ReleaseAbove = t.Const("CU_MEMPOOL_ATTR_RELEASE_THRESHOLD", 4)

	t.Func("cuMemHostAlloc", &a.PinnedAlloc)
	t.Func("cuMemFreeHost", &a.PinnedFree)
	t.Func("cuMemcpyHtoDAsync_v2", &a.Upload)
	t.Func("cuMemcpyDtoHAsync_v2", &a.Download)
	t.Func("cuMemcpyDtoDAsync_v2", &a.Copy)
	t.Func("cuMemsetD8Async", &a.Fill)

	t.Func("cuModuleLoadData", &a.LoadModule)
	t.Func("cuModuleUnload", &a.UnloadModule)
	t.Func("cuModuleGetFunction", &a.FindKernel)
	t.Func("cuLaunchKernel", &a.Launch)
	a.LaunchBuffer = t.Const("CU_LAUNCH_PARAM_BUFFER_POINTER", 1)
	a.LaunchBufferSize = t.Const("CU_LAUNCH_PARAM_BUFFER_SIZE", 2)
	a.LaunchOptionsEnd = t.Const("CU_LAUNCH_PARAM_END", 0)
	return a
}
