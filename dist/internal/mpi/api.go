package mpi

import (
	"unsafe"

	"github.com/spargo-la/spargo/internal/dl"
)

// handle is an MPI_Comm, an MPI_Request or the like: a pointer in Open MPI, and
// an int in MPICH. Both travel in one register, and an int that is written to a
// zeroed handle fills its low half.
type handle uintptr

// status has room for either MPI_Status. Only MPI reads it.
type status [3]uint64

// api is the functions, which have the same names and arguments in both ABIs.
type api struct {
	family *family

	initialized, finalized, queryThread, isThreadMain dl.Fast[func(*int32) int32]

	initThread  dl.Fast[func(argc, argv unsafe.Pointer, level int32, provided *int32) int32]
	finalize    dl.Fast[func() int32]
	version     dl.Fast[func(text *byte, length *int32) int32]
	errorString dl.Fast[func(code int32, text *byte, length *int32) int32]
	allocMem    dl.Fast[func(bytes int, info handle, address unsafe.Pointer) int32]
	freeMem     dl.Fast[func(unsafe.Pointer) int32]

	rank, size    dl.Fast[func(comm handle, result *int32) int32]
	dup           dl.Fast[func(comm handle, result *handle) int32]
	splitType     dl.Fast[func(comm handle, kind, key int32, info handle, result *handle) int32]
	setErrhandler dl.Fast[func(comm, handler handle) int32]
	free          dl.Fast[func(comm *handle) int32]
	fromFortran   dl.Fast[func(comm int32) handle]

	isend, irecv dl.Fast[func(data unsafe.Pointer, n int32, kind handle, peer, tag int32, comm handle, request *handle) int32]

	iprobe     dl.Fast[func(peer, tag int32, comm handle, found *int32, s *status) int32]
	getCount   dl.Fast[func(s *status, kind handle, n *int32) int32]
	test       dl.Fast[func(request *handle, done *int32, s *status) int32]
	iallreduce dl.Fast[func(from, to unsafe.Pointer, n int32, kind, op, comm handle, request *handle) int32]
	ialltoall  dl.Fast[func(from unsafe.Pointer, n int32, kind handle, to unsafe.Pointer, m int32, toKind, comm handle, request *handle) int32]
	ibcast     dl.Fast[func(data unsafe.Pointer, n int32, kind handle, root int32, comm handle, request *handle) int32]

	// The constants that differ between the ABIs.
	world, noComm, byte, double, sum, errorsReturn, noInfo uintptr
	inPlace, anySource, sharedMemory                       uintptr
}

const (
	threadSerialized = 2    // MPI_THREAD_SERIALIZED
	longestText      = 8192 // no less than MPI_MAX_LIBRARY_VERSION_STRING or MPI_MAX_ERROR_STRING
)

// predefined is a handle that the standard names.
type predefined struct {
	name   string
	symbol string // Open MPI's handle is the address of this
	number int32  // MPICH's handle
	target *uintptr
}

func (a *api) predefined() []predefined {
	return []predefined{
		{"MPI_COMM_WORLD", "ompi_mpi_comm_world", 0x44000000, &a.world},
		{"MPI_COMM_NULL", "ompi_mpi_comm_null", 0x04000000, &a.noComm},
		{"MPI_BYTE", "ompi_mpi_byte", 0x4c00010d, &a.byte},
		{"MPI_DOUBLE", "ompi_mpi_double", 0x4c00080b, &a.double},
		{"MPI_SUM", "ompi_mpi_op_sum", 0x58000003, &a.sum},
		{"MPI_ERRORS_RETURN", "ompi_mpi_errors_return", 0x54000001, &a.errorsReturn},
		{"MPI_INFO_NULL", "ompi_mpi_info_null", 0x1c000000, &a.noInfo},
	}
}

// declare lists what one family's ABI is taken to be, and sets the constants that are numbers.
func (a *api) declare(f *family) *dl.Table {
	t := new(dl.Table)
	a.family = f
	t.Func("MPI_Initialized", &a.initialized)
	t.Func("MPI_Finalized", &a.finalized)
	t.Func("MPI_Query_thread", &a.queryThread)
	t.Func("MPI_Is_thread_main", &a.isThreadMain)
	t.Func("MPI_Init_thread", &a.initThread)
	t.Func("MPI_Finalize", &a.finalize)
	t.Func("MPI_Get_library_version", &a.version)
	t.Func("MPI_Error_string", &a.errorString)
	t.Func("MPI_Alloc_mem", &a.allocMem)
	t.Func("MPI_Free_mem", &a.freeMem)
	t.Func("MPI_Comm_rank", &a.rank)
	t.Func("MPI_Comm_size", &a.size)
	t.Func("MPI_Comm_dup", &a.dup)
	t.Func("MPI_Comm_split_type", &a.splitType)
	t.Func("MPI_Comm_set_errhandler", &a.setErrhandler)
	t.Func("MPI_Comm_free", &a.free)
	t.Func("MPI_Isend", &a.isend)
	t.Func("MPI_Irecv", &a.irecv)
	t.Func("MPI_Iprobe", &a.iprobe)
	t.Func("MPI_Get_count", &a.getCount)
	t.Func("MPI_Test", &a.test)
	t.Func("MPI_Iallreduce", &a.iallreduce)
	t.Func("MPI_Ialltoall", &a.ialltoall)
	t.Func("MPI_Ibcast", &a.ibcast)
	t.Const("MPI_SUCCESS", 0)
	t.Const("MPI_THREAD_SERIALIZED", threadSerialized)
	a.inPlace = uintptr(t.Const("MPI_IN_PLACE", f.inPlace))
	a.anySource = uintptr(t.Const("MPI_ANY_SOURCE", f.anySource))
	a.sharedMemory = uintptr(t.Const("MPI_COMM_TYPE_SHARED", f.sharedMemory))
	if f == openMPI {
		t.Func("MPI_Comm_f2c", &a.fromFortran) // in MPICH, a cast
		return t
	}
	for _, p := range a.predefined() {
		*p.target = uintptr(t.Const(p.name, p.number))
	}
	return t
}

// bind points a at a library of either family.
func (a *api) bind(library *dl.Library) error {
	if _, isMPICH := library.Symbol("MPIR_Dup_fn"); isMPICH { // part of its ABI
		return library.Bind(a.declare(mpich))
	}
	for _, p := range a.predefined() {
		var found bool
		if *p.target, found = library.Symbol(p.symbol); !found {
			return errUnknownABI
		}
	}
	return library.Bind(a.declare(openMPI))
}
