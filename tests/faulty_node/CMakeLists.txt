numport_fixture(faulty-node blas.c)
numport_fixture(faulty-network mpi.c)
