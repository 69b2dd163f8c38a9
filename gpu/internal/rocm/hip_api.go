package rocm

import (
	"github.com/spargo-la/spargo/gpu/internal/native"
	"github.com/spargo-la/spargo/internal/dl"
)

// hipAPI is what Spargo uses of hip_runtime_api.h.
type hipAPI struct {
	native.Runtime

	setDevice   dl.Fast[func(device int32) native.Status]
	properties  func(properties *deviceProperties, device int32) native.Status
	errorString func(native.Status) string
	takeError   func() native.Status
}

// deviceProperties is hipDeviceProp_tR0600, the only source of a device's architecture.
type deviceProperties struct {
	_    [145]uint64
	Arch [256]byte `c:"gcnArchName"`
	_    [7]uint64
}

func declareHIP(t *dl.Table) *hipAPI {
	a := new(hipAPI)
	t.Func("hipInit", &a.Init)
	t.Func("hipRuntimeGetVersion", &a.Version)
	t.Func("hipGetErrorString", &a.errorString)
	t.Func("hipGetLastError", &a.takeError)
	a.OutOfMemory = t.Const("hipErrorOutOfMemory", 2)
	a.Explain = func(status native.Status) string {
		a.takeError() // or rocSPARSE would find it after its next launch
		return a.errorString(status)
	}

	t.Func("hipGetDeviceCount", &a.DeviceCount)
	t.Func("hipDeviceGet", &a.Device)
	t.Func("hipSetDevice", &a.setDevice)
	t.Func("hipDeviceGetName", &a.DeviceName)
	t.Func("hipDeviceTotalMem", &a.DeviceMemory)
	t.Func("hipGetDevicePropertiesR0600", &a.properties)
	t.Struct("hipDeviceProp_tR0600", deviceProperties{})
	t.Func("hipDeviceGetAttribute", &a.DeviceAttribute)
	a.MaxGridAttribute = t.Const("hipDeviceAttributeMaxGridDimX", 29)
	a.ProcessorsAttribute = t.Const("hipDeviceAttributeMultiprocessorCount", 63)
	a.WaveAttribute = t.Const("hipDeviceAttributeWarpSize", 87)
	a.PoolsAttribute = t.Const("hipDeviceAttributeMemoryPoolsSupported", 88)

	t.Func("hipStreamCreateWithFlags", &a.CreateStream)
	t.Func("hipStreamDestroy", &a.DestroyStream)
	t.Func("hipStreamSynchronize", &a.SyncStream)
	a.NonBlockingStream = t.Const("hipStreamNonBlocking", 1)

	t.Func("hipMemPoolCreate", &a.CreatePool)
	t.Func("hipMemPoolSetAttribute", &a.SetPoolAttribute)
	t.Func("hipMemPoolTrimTo", &a.TrimPool)
	t.Func("hipMemPoolDestroy", &a.DestroyPool)
	t.Func("hipMallocFromPoolAsync", &a.PoolAlloc)
	t.Func("hipFreeAsync", &a.PoolFree)
	t.Func("hipMalloc", &a.PlainAlloc)
	t.Func("hipFree", &a.PlainFree)
	t.Func("hipHostMalloc", &a.PinnedAlloc)
	t.Func("hipHostFree", &a.PinnedFree)
	t.Struct("hipMemPoolProps", native.PoolProperties{})
	a.PinnedAllocation = t.Const("hipMemAllocationTypePinned", 1)
	a.DeviceLocation = t.Const("hipMemLocationTypeDevice", 1)
	a.ReleaseAbove = t.Const("hipMemPoolAttrReleaseThreshold", 4)

	t.Func("hipMemcpyHtoDAsync", &a.Upload)
	t.Func("hipMemcpyDtoHAsync", &a.Download)
	t.Func("hipMemcpyDtoDAsync", &a.Copy)
	t.Func("hipMemsetD8Async", &a.Fill)

	t.Func("hipModuleLoadData", &a.LoadModule)
	t.Func("hipModuleUnload", &a.UnloadModule)
	t.Func("hipModuleGetFunction", &a.FindKernel)
	t.Func("hipModuleLaunchKernel", &a.Launch)
	a.LaunchBuffer = t.Const("HIP_LAUNCH_PARAM_BUFFER_POINTER", 1)
	a.LaunchBufferSize = t.Const("HIP_LAUNCH_PARAM_BUFFER_SIZE", 2)
	a.LaunchOptionsEnd = t.Const("HIP_LAUNCH_PARAM_END", 3)
	return a
}
