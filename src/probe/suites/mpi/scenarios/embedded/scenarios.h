// In the order in which they use one another. generate.cmake reads this list.
#pragma once

// clang-format off
#include "basics.h"
#include "types.h"
#include "constructors.h"
#include "buffers.h"
#include "datatypes.h"
#include "messages.h"
#include "requests.h"
#include "groups.h"
#include "communicators.h"
#include "topologies.h"
#include "collectives.h"
#include "windows.h"
#include "atomics.h"
#include "nulls.h"
#include "hints.h"
#include "attributes.h"
#include "fortran_types.h"
#include "sessions.h"
#include "files.h"
#include "file_sharing.h"
#include "huge.h"
#include "sums.h"
// clang-format on
