numport_fixture(unruly unruly.c)
