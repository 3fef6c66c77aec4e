// What the scenarios use of <mpi.h>, for a library that is opened at run time. It is included in a namespace
// that has defined AnyHandle, MPI_Status and `runtime`.
#pragma once

using MPI_Comm = AnyHandle;
using MPI_Datatype = AnyHandle;
using MPI_Group = AnyHandle;
using MPI_Info = AnyHandle;
using MPI_Message = AnyHandle;
using MPI_Op = AnyHandle;
using MPI_Request = AnyHandle;
using MPI_Session = AnyHandle;
using MPI_Win = AnyHandle;
using MPI_File = void*;
using MPI_Aint = int64_t;
using MPI_Count = int64_t;
using MPI_Offset = int64_t;

static AnyHandle handle_named(const char* name) {
  return static_cast<AnyHandle>(runtime->library.constant(name));
}

static int by_interface(int open_mpi, int mpich, int standard) {
  const Interface interface = runtime->library.interface();
  return interface == Interface::open_mpi ? open_mpi : interface == Interface::mpich ? mpich : standard;
}

static __attribute__((noinline)) int call_with(const char* name, std::initializer_list<Word> arguments) {
  runtime->call(name, arguments);
  return 0;
}

template <typename... Arguments>
static int call(const char* name, Arguments... arguments) {
  return call_with(name, {arguments...});
}

#include "probe/suites/mpi/scenarios/routines.inc"

#define MPI_UNDEFINED (-32766)
#define MPI_BOTTOM (static_cast<void*>(nullptr))
#define MPI_IN_PLACE (reinterpret_cast<void*>(runtime->library.in_place()))
#define MPI_STATUS_IGNORE (reinterpret_cast<MPI_Status*>(runtime->library.status_ignore()))
#define MPI_STATUSES_IGNORE MPI_STATUS_IGNORE

#define MPI_ANY_SOURCE by_interface(-1, -2, -1)
#define MPI_ANY_TAG by_interface(-1, -1, -2)
#define MPI_PROC_NULL by_interface(-2, -1, -3)
#define MPI_ROOT by_interface(-4, -3, -4)
#define MPI_IDENT by_interface(0, 0, 201)
#define MPI_CONGRUENT by_interface(1, 1, 202)
#define MPI_SIMILAR by_interface(2, 2, 203)
#define MPI_UNEQUAL by_interface(3, 3, 204)
#define MPI_COMM_TYPE_SHARED by_interface(0, 1, 221)
#define MPI_ORDER_C by_interface(0, 56, 12)
#define MPI_ORDER_FORTRAN by_interface(1, 57, 15)
#define MPI_DISTRIBUTE_BLOCK by_interface(0, 121, 17)
#define MPI_DISTRIBUTE_CYCLIC by_interface(1, 122, 18)
#define MPI_DISTRIBUTE_NONE by_interface(2, 123, 16)
#define MPI_DISTRIBUTE_DFLT_DARG by_interface(-1, -49767, 19)
#define MPI_TYPECLASS_INTEGER by_interface(1, 2, 192)
#define MPI_TYPECLASS_REAL by_interface(2, 1, 193)
#define MPI_TAG_UB by_interface(0, 0x64400001, 501)
#define MPI_WIN_BASE by_interface(7, 0x66000001, 601)
#define MPI_WIN_SIZE by_interface(8, 0x66000003, 603)
#define MPI_WIN_DISP_UNIT by_interface(9, 0x66000005, 602)
#define MPI_LOCK_EXCLUSIVE by_interface(1, 234, 301)
#define MPI_MODE_CREATE by_interface(1, 1, 2)
#define MPI_MODE_RDONLY by_interface(2, 2, 16)
#define MPI_MODE_RDWR by_interface(8, 8, 32)
#define MPI_MODE_APPEND by_interface(128, 128, 1)
#define MPI_MODE_DELETE_ON_CLOSE by_interface(16, 16, 4)
#define MPI_SEEK_SET by_interface(600, 600, 403)
#define MPI_SEEK_CUR by_interface(602, 602, 401)
#define MPI_SEEK_END by_interface(604, 604, 402)

#define MPI_SIGNED_CHAR handle_named("signed_char")
#define MPI_UNSIGNED_CHAR handle_named("unsigned_char")
#define MPI_SHORT handle_named("short")
#define MPI_INT handle_named("int")
#define MPI_INT64_T handle_named("int64_t")
#define MPI_FLOAT handle_named("float")
#define MPI_DOUBLE handle_named("double")
#define MPI_AINT handle_named("aint")
#define MPI_SHORT_INT handle_named("short_int")
#define MPI_DOUBLE_INT handle_named("double_int")
#define MPI_SUM handle_named("sum")
#define MPI_PROD handle_named("prod")
#define MPI_MAX handle_named("max")
#define MPI_MIN handle_named("min")
#define MPI_BAND handle_named("band")
#define MPI_BXOR handle_named("bxor")
#define MPI_REPLACE handle_named("replace")
#define MPI_NO_OP handle_named("no_op")
#define MPI_COMM_NULL handle_named("comm_null")
#define MPI_COMM_WORLD handle_named("comm_world")
#define MPI_DATATYPE_NULL handle_named("datatype_null")
#define MPI_ERRORS_ARE_FATAL handle_named("errors_are_fatal")
#define MPI_GROUP_EMPTY handle_named("group_empty")
#define MPI_INFO_NULL handle_named("info_null")
#define MPI_REQUEST_NULL handle_named("request_null")
