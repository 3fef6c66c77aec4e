# An archive's driver is static, so any C library will do for it. Its probe loads libraries, and is built
# apart, by gcc 9 against glibc 2.17.
set(architecture ${CMAKE_SYSTEM_PROCESSOR})
set(roots ${PROJECT_SOURCE_DIR}/build/toolchains/package-${architecture})
if(NOT EXISTS ${roots}/glibc-2.17 OR NOT EXISTS ${roots}/driver)
  message(FATAL_ERROR "The libraries for an archive are missing; 'ci/package ${architecture}' gets them and builds it.")
endif()
list(APPEND CMAKE_LIBRARY_PATH ${roots}/driver/usr/lib/${NUMPORT_TRIPLET})
add_compile_options(-idirafter ${roots}/driver/usr/include)
set(NUMPORT_NOTICE_ROOT ${roots}/driver)

# gcc 9 looks in its own folders before the sysroot's, and would find a newer C library there.
set(sysroot ${roots}/glibc-2.17)
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/build/toolchains/gcc9/bin/${NUMPORT_TRIPLET}-gcc-9 -print-file-name=include
  OUTPUT_VARIABLE own_headers OUTPUT_STRIP_TRAILING_WHITESPACE)
set(root ${PROJECT_SOURCE_DIR}/build/toolchains/gcc9/root/usr)
if(architecture STREQUAL x86_64)
  set(cxx_headers "-isystem ${root}/include/c++/9 -isystem ${root}/include/${NUMPORT_TRIPLET}/c++/9")
else()
  set(cxx_headers "-isystem ${root}/${NUMPORT_TRIPLET}/include/c++/9 -isystem ${root}/${NUMPORT_TRIPLET}/include/c++/9/${NUMPORT_TRIPLET}")
endif()
# Its C++ headers were configured for a glibc that no longer declares these two.
string(APPEND cxx_headers " -D_GLIBCXX_HAVE_OBSOLETE_ISINF -D_GLIBCXX_HAVE_OBSOLETE_ISNAN")
set(link_flags "-B${sysroot}/usr/lib64 -L${sysroot}/usr/lib64 -L${sysroot}/lib64 -L${root}/../lib/${NUMPORT_TRIPLET}")
if(architecture STREQUAL ppc64le)
  string(APPEND link_flags " -Wl,--no-tls-get-addr-optimize")
endif()

include(ExternalProject)
ExternalProject_Add(old-glibc-probe SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${CMAKE_BINARY_DIR}/probe
  CMAKE_ARGS --toolchain ${CMAKE_TOOLCHAIN_FILE} -DNUMPORT_GCC=9 -DNUMPORT_SYSROOT=${sysroot}
    -DNUMPORT_DRIVER=OFF -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE=-O2
    "-DCMAKE_CXX_FLAGS=-nostdinc ${cxx_headers} -isystem ${own_headers} -idirafter ${sysroot}/usr/include"
    "-DCMAKE_EXE_LINKER_FLAGS=${link_flags}" "-DCMAKE_MODULE_LINKER_FLAGS=${link_flags}"
  BUILD_ALWAYS ON USES_TERMINAL_BUILD ON INSTALL_COMMAND "")
add_dependencies(numport-programs old-glibc-probe)
install(DIRECTORY ${CMAKE_BINARY_DIR}/probe/libexec DESTINATION . USE_SOURCE_PERMISSIONS)
