// The C library's own allocator, behind the probe's malloc.
#pragma once

#include <cstddef>

extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_realloc(void* buffer, size_t bytes);
void __libc_free(void* buffer);
}
