numport_fixture(faulty-node blas.c)
numport_fixture(faulty-network mpi.c)
numport_fixture(faulty-memory memory.c)
