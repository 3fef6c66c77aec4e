// The files in this folder are both C and C++. The probe runs them, and an emitted program takes the
// paragraphs that it needs. parameters.cpp has the words for these values, in the same order.
#pragma once

struct parameters {
  int ranks, seed, count, bytes, root, rounds;
  int form, large; /* of the routine under test */
  int base, outer, inner, depth, width, corner, derived;
  int counts, blocks, in_place, bottom, empty, freed;
  int comm, dimensions, periodic, colours, keys, undefined;
  int late, wildcard, proc_null, window, sync, op, type, view, idle, shape, hints, unused;
};

enum { BLOCKING, NONBLOCKING, PERSISTENT };

enum { BASE_INT, BASE_CHAR, BASE_SHORT, BASE_LONG, BASE_MIXED };

enum {
  CONTIGUOUS,
  VECTOR,
  HVECTOR,
  INDEXED,
  HINDEXED,
  INDEXED_BLOCK,
  HINDEXED_BLOCK,
  STRUCTURE,
  SUBARRAY,
  DARRAY,
  RESIZED,
  DUPLICATE,
  CONSTRUCTORS
};

enum { NO_CORNER, EMPTY_BLOCKS, BACKWARD_BLOCKS, OVERLAPPING_BLOCKS, ODD_BYTES };

enum { NEITHER_SIDE, SEND_SIDE, RECEIVE_SIDE, BOTH_SIDES };

enum { EVEN_COUNTS, UNEVEN_COUNTS, SPARSE_COUNTS, OWN_COUNT_ZERO };

enum { PACKED_IN_ORDER, WITH_GAPS, IN_REVERSE };

enum { INTRA, INTER, CARTESIAN, GRAPH, DISTRIBUTED_GRAPH };

enum { KEYS_BY_RANK, KEYS_REVERSED, KEYS_EQUAL, KEYS_RANDOM, KEYS_EXTREME };

enum { NO_RANK, FIRST_RANK, SOME_RANKS, ODD_RANKS };

enum { CREATED, ALLOCATED, SHARED, DYNAMIC };

enum { FENCE, POST_AND_START, LOCK, LOCK_ALL };

enum { OP_REPLACE, OP_SUM, OP_BXOR, OP_BAND, OP_MAX, OP_MIN, OP_PROD, OP_NONE };

enum { OF_INT, OF_LONG, OF_SHORT, OF_UNSIGNED_CHAR, OF_FLOAT, OF_DOUBLE };

enum { NO_VIEW, STRIDED_VIEW, SUBARRAY_VIEW, SCATTERED_VIEW, OVERLAPPING_VIEW };

enum { MANY_LONGS, ONE_ITEM, MANY_BYTES, ONE_GIB };

enum { MOST_RANKS = 64 };
