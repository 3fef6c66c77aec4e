numport_fixture(faulty-collectives mpi.c gloo.c misbehave.c)
