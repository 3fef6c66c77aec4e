/* list-seeded-mpi-faults SEED COUNT prints the columns of list-seeded-faults. netlib has no tester for them.
 */
#include <stdio.h>
#include <stdlib.h>

#include "mpi_faults.h"

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: list-seeded-mpi-faults SEED COUNT\n", stderr);
    return 2;
  }
  for (int number = 0; number < atoi(argv[2]); ++number) {
    const struct mpi_fault fault = draw_mpi_fault(strtoull(argv[1], NULL, 10), number);
    printf("%d\t%s\tnone\t%s\tgets its last byte wrong", number, collectives[fault.collective].name,
           fault.kind);
    if (fault.unroll > 0) printf(", when count %% %d is %d", fault.unroll, fault.remainder);
    if (fault.least_bytes > 0) printf(", from %ld bytes", fault.least_bytes);
    if (fault.most_bytes > 0) printf(" to %ld", fault.most_bytes);
    if (fault.ranks > 0) printf(", on %d ranks", fault.ranks);
    if (fault.element_bytes > 0) printf(", with elements of %d bytes", fault.element_bytes);
    printf("%s%s\n", fault.needs_last_root ? ", when the last rank is the root" : "",
           fault.needs_in_place ? ", in place" : "");
  }
  return 0;
}
