// What a user sends to a library's maintainers, and what a comparison gives a CI page.
#include <catch2/catch.hpp>
#include <csignal>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "driver/support/quoting.h"
#include "protocol/text.h"
#include "support/workshop.h"

namespace numport::test {
namespace {

Words regressing(const std::string& faults) {
  return {"--blas", fixture("libregressing.so"), "--env", "FAULT=" + faults};
}

}  // namespace

TEST_CASE("a small case is a short program, which holds no path") {
  const Workshop shop;
  const std::string library = debian_library("openblas-pthread/libopenblas.so.0");
  const std::string id = GENERATE(
      "blas/exact/dgemm", "blas/exact/cblas_zgemm:m=2,n=2,k=2,layout=R,transa=C", "blas/exact/zdotc:n=2",
      "blas/exact/idamax:n=3", "blas/nan/dgemv:m=2,n=2", "blas/rounding/sdot:n=32",
      "blas/exact/zimatcopy:m=2,n=3,trans=C", "blas/guard/daxpy:n=5,guard=after",
      "blas/guard/cblas_dgemv:m=2,n=2,guard=before", "blas/xerbla/dgemm:illegal=lda",
      "blas/xerbla/cblas_dgemv:illegal=incx", "blas/unread/dtrsm:m=2,diag=U,lda-pad=1");
  CAPTURE(id);
  REQUIRE(numport({"replay", id, "--blas", library, "--emit-c", shop.at("bug.c")}).code == 0);
  const std::string text = read_if_present(shop.at("bug.c"));
  CHECK(std::count(text.begin(), text.end(), '\n') <= 50);
  CHECK_THAT(text, Catch::Contains("OpenBLAS 0.3.21") && Catch::Contains("DYNAMIC_ARCH") &&
                       !Catch::Contains("/usr/"));
  CHECK(run_emitted(shop.at("bug.c")) == 0);
}

TEST_CASE("so is a small LAPACK case that is refused, or that gives the wrong INFO") {
  const Workshop shop;
  const std::string reference = debian_library("lapack/liblapack.so.3");
  const auto emit = [&](const std::string& id, const Words& flags) {
    REQUIRE(numport(Words{"replay", id, "--strict", "--emit-c", shop.at("bug.c")} + flags).code == 1);
    const std::string text = read_if_present(shop.at("bug.c"));
    CHECK(std::count(text.begin(), text.end(), '\n') <= 50);
    CHECK_THAT(text, Catch::Contains("expected INFO") && !Catch::Contains("/usr/"));
    CHECK(run_emitted(shop.at("bug.c")) == 1);
  };
  emit("lapack/options/dtrtrs:n=2,letters=lower",
       {"--blas", debian_library("openblas-pthread/libopenblas.so.0")});
  CHECK(run_emitted(shop.at("bug.c"), reference) == 0);
  // The query of an empty problem gives a length that the routine then refuses.
  emit("lapack/options/dsytrf:n=0,workspace=queried",
       {"--blas", debian_library("blas/libblas.so.3"), "--lapack", reference});
}

TEST_CASE("so is a small case with a wrong number, a broken identity or a stray access") {
  const Workshop shop;
  const std::string sound = debian_library("openblas-pthread/libopenblas.so.0");
  const std::string library = shop.build("libwrong.so", R"(
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdlib.h>
    #include <string.h>
    #define SPOIL(name, how) \
      double name(double* a0, double* a1, double* a2, double* a3, double* a4, double* a5, double* a6, \
                  double* a7, double* a8, double* a9, double* b0, double* b1, double* b2, double* b3, \
                  double* b4, double* b5, double* b6) { \
        double result = ((double (*)())dlsym(RTLD_NEXT, #name))(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, \
                                                                b0, b1, b2, b3, b4, b5, b6); \
        if (strstr(getenv("CASE"), #name)) { how; } \
        return result; \
      }
    SPOIL(dsyev_, a5[1] += 1e-6)
    SPOIL(zheev_, a3[2] += 1e-6)
    SPOIL(dgesdd_, a5[1] *= 1 - 1e-6)
    SPOIL(dgesvd_, a9[1] *= -1; a9[3] *= -1)
    SPOIL(dgees_, a4[2] *= -1)
    SPOIL(zgesv_, a5[3] += 1e-6)
    SPOIL(zgetrf_, a2[3] += 1e-6)
    SPOIL(dpotrf_, a2[3] += 1e-6)
    SPOIL(dgetri_, a1[1] += 1e-6)
    SPOIL(dlange_, result *= 2)
    SPOIL(dlacpy_, a5[1] = 0)
    SPOIL(dgeqrf_, a4[0] = 1 / 0.0)
    SPOIL(dgelqf_, a5[*(int*)a6] = 0)
    SPOIL(dscal_, a2[*(int*)a0] = 0)
    SPOIL(dasum_, (void)((volatile double*)a1)[-1])
    SPOIL(ddot_, *(volatile double*)a1 = *a1))",
                                         {sound});
  const auto [id, shown] = GENERATE(table<std::string, std::string>({
      {"lapack/options/dsyev:n=3", "W[1]: expected"},
      {"lapack/options/dsyev:jobz=V,n=3", "(given A - A W)"},
      {"lapack/options/zheev:jobz=V,n=2", "(given A - A W)"},
      {"lapack/options/dgesdd:m=3,n=2", "S[1]: expected"},
      {"lapack/options/dgesvd:jobu=A,jobvt=A,m=3,n=2", "(U S VT - given)"},
      {"lapack/options/dgees:jobvs=V,n=2", "(given VS - VS A)"},
      {"lapack/options/zgesv:n=2,nrhs=1", "B[3]: expected"},
      {"lapack/options/zgetrf:m=3,n=3", "(L U - P given)"},
      {"lapack/options/dpotrf:n=2", "(L L' - given)"},
      {"lapack/options/dgetri:n=2", "(inv(A) A - I)"},
      {"lapack/options/dlange:m=2,n=2", "result[0]: expected"},
      {"lapack/options/dlacpy:uplo=L,m=2,n=2", "B[1]: expected"},
      {"lapack/options/dgeqrf:m=2,n=2", "expected a finite number"},
      {"lapack/options/dgelqf:m=2,n=2", "*work = guarded("},
      {"blas/exact/dscal:n=3", "ends at a closed page"},
      {"blas/guard/dasum:n=3,guard=before", "follows a closed page"},
      {"blas/exact/ddot:n=3", "mprotect(x, "},
  }));
  CAPTURE(id);
  REQUIRE(numport({"replay", id, "--strict", "--blas", library, "--env", "CASE=" + replaced(id, ":", "_"),
                   "--emit-c", shop.at("bug.c")})
              .code == 1);
  const std::string text = read_if_present(shop.at("bug.c"));
  CHECK(std::count(text.begin(), text.end(), '\n') <= 50);
  CHECK_THAT(text, Catch::Contains(shown));
  CHECK(run_emitted(shop.at("bug.c")) ==
        (contains(shown, "expected") || starts_with(shown, "(") ? 1 : 128 + SIGSEGV));
  CHECK(run_emitted(shop.at("bug.c"), sound) == 0);
}

TEST_CASE("a program does not ask a sound LAPACK for what only the faulty one claimed") {
  const Workshop shop;
  const std::string sound = debian_library("openblas-pthread/libopenblas.so.0");
  const std::string library = shop.build("libwrong.so", R"(
    #define _GNU_SOURCE
    #include <dlfcn.h>
    void dpotrf_(void* uplo, void* n, void* a, void* lda, int* info) {
      ((void (*)())dlsym(RTLD_NEXT, "dpotrf_"))(uplo, n, a, lda, info, 1L);
      *info = 0;
    }
    void dsyevx_(void* a0, void* a1, void* a2, int* n, void* a4, void* a5, void* a6, void* a7, void* a8, void* a9,
                 void* b0, int* m, void* b2, void* b3, void* b4, void* b5, void* b6, void* b7, void* b8, void* b9) {
      ((void (*)())dlsym(RTLD_NEXT, "dsyevx_"))(a0, a1, a2, n, a4, a5, a6, a7, a8, a9,
                                                b0, m, b2, b3, b4, b5, b6, b7, b8, b9, 1L, 1L, 1L);
      *m = *n;
    })",
                                         {sound});
  const std::string id = GENERATE("lapack/structured/dpotrf:n=2,matrix=indefinite",
                                  "lapack/options/dsyevx:jobz=V,range=V,n=2,il=1,iu=1,interval=none");
  CAPTURE(id);
  REQUIRE(numport({"replay", id, "--blas", library, "--emit-c", shop.at("bug.c")}).code == 1);
  CHECK(run_emitted(shop.at("bug.c")) == 1);
  CHECK(run_emitted(shop.at("bug.c"), sound) == 0);
}

TEST_CASE("a defect is narrowed in a library that starts a thread when it is loaded") {
  const Workshop shop;
  const std::string library = shop.build("libpool.so", R"(
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <pthread.h>
    #include <semaphore.h>
    static sem_t asked, answered;
    static void* serve(void* none) { for (;;) if (sem_wait(&asked) == 0) sem_post(&answered); return none; }
    __attribute__((constructor)) static void start(void) {
      pthread_t pool;
      sem_init(&asked, 0, 0), sem_init(&answered, 0, 0), pthread_create(&pool, 0, serve, 0);
    }
    void dscal_(int* n, double* alpha, double* x, int* incx) {
      for (sem_post(&asked); sem_wait(&answered) != 0;) continue;
      ((void (*)(int*, double*, double*, int*))dlsym(RTLD_NEXT, "dscal_"))(n, alpha, x, incx);
      if (*n >= 7) x[0] += 1;
    })",
                                         {debian_library("blas/libblas.so.3")});
  const Reported run(kQuick + Words{"--blas", library, "--filter", "blas/exact/dscal", "--no-diagnosis"});
  CHECK(run.result("blas/exact/dscal")["findings"].size() == 1);
  CHECK(run.finding("wrong-result").id == "blas/exact/dscal:n=7");
}

TEST_CASE("an issue has the finding and its program, and replaces only an earlier issue") {
  const Workshop shop;
  const Words replay =
      Words{"replay", "blas/exact/dgemm:m=7", "--emit-issue", shop.at("bug.md")} + regressing("wrong:m=7");
  for (int turn = 0; turn < 2; ++turn) CHECK(numport(replay).code == 1);
  CHECK_THAT(read_if_present(shop.at("bug.md")), Catch::StartsWith("# wrong-result in dgemm") &&
                                                     Catch::Contains("```c\n/*") && Catch::Contains("m=7") &&
                                                     !Catch::Contains(BUILD_FOLDER));
  write_file(shop.at("bug.md"), "# My notes\n");
  CHECK(numport(replay).code == 2);
  CHECK(read_if_present(shop.at("bug.md")) == "# My notes\n");
}

TEST_CASE("a finding keeps what the library printed in its case, and the values of single numbers") {
  const Workshop shop;
  const std::string library = shop.build("libloud.so", R"(
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    void drotg_(double* a, double* b, double* c, double* s) {
      const int is_strange = *a == 0 && *b != 0;
      ((void (*)(double*, double*, double*, double*))dlsym(RTLD_NEXT, "drotg_"))(a, b, c, s);
      if (is_strange) *c = 2, puts("this should never be called");
    })",
                                         {debian_library("blas/libblas.so.3")});
  const Reported run(kQuick + Words{"--blas", library, "--filter", "blas/exact/drotg", "--no-diagnosis"});
  CHECK(run.result("blas/exact/drotg")["findings"][0]["output"] == "this should never be called\n");
  CHECK_THAT(run.finding("wrong-result").call, Catch::Matches(R"(drotg\(a=0, b=[-0-9.]+, c, s\))"));
  CHECK_THAT(run.out, Catch::Contains("printed  this should never be called"));
}

TEST_CASE("a comparison is written as Markdown and as JUnit") {
  const Workshop shop;
  const Words run = kQuick + Words{"--filter", "blas/exact/dgemm", "--no-diagnosis", "--json"};
  numport(run + Words{shop.at("old.json")} + regressing("wrong:m=7"));
  numport(run + Words{shop.at("new.json")} + regressing("wrong:m=7,wrong:n=13"));
  const Words outputs = {"--markdown", shop.at("out.md"), "--junit", shop.at("out.xml")};
  for (const auto& [later, failures] : {std::pair("new.json", 1), {"old.json", 0}}) {
    CHECK(numport(Words{"compare", shop.at("old.json"), shop.at(later)} + outputs).code == failures);
    CHECK(contains(read_if_present(shop.at("out.md")), "only when n = 13") == (failures > 0));
    pugi::xml_document document;
    REQUIRE(document.load_file(shop.at("out.xml").c_str()));
    CHECK(static_cast<int>(document.select_nodes("//failure").size()) == failures);
  }
}

}  // namespace numport::test
