#include "driver/support/files.h"

#include <unistd.h>

#include <catch2/catch.hpp>

#include "driver/support/decoding.h"
#include "driver/support/json_limits.h"
#include "driver/support/leftovers.h"
#include "driver/support/quoting.h"
#include "protocol/text.h"

namespace numport {
namespace {

template <size_t Size>
std::string bytes(const char (&with_nulls)[Size]) {
  return {with_nulls, Size - 1};
}

}  // namespace

TEST_CASE("text is the same in each encoding that has a mark, and the others are named") {
  const std::string text = "a\xC3\xA9\xF0\x9F\x90\x9B";
  CHECK(decoded_text(text, "f") == text);
  CHECK(decoded_text("\xEF\xBB\xBF" + text, "f") == text);
  CHECK(decoded_text(bytes("\xFF\xFE\x61\0\xE9\0\x3D\xD8\x1B\xDC"), "f") == text);
  CHECK(decoded_text(bytes("\xFE\xFF\0\x61\0\xE9\xD8\x3D\xDC\x1B"), "f") == text);
  for (const std::string& cut :
       {bytes("\xFF\xFE\x61\0\xE9"), bytes("\xFF\xFE\x61\0\x3D\xD8"), bytes("\xFF\xFE\x3D\xD8\x61\0")})
    CHECK_THROWS_WITH(decoded_text(cut, "f"), Catch::StartsWith("f starts like UTF-16 but is not"));
  for (const std::string& other : {bytes("{\0}\0"), bytes("\xFF\xFE\0\0{\0\0\0"), bytes("{}\0junk")})
    CHECK_THROWS_WITH(decoded_text(other, "f"), Catch::Contains("UTF-16 without a byte-order mark"));
}

TEST_CASE("a file past its limit is refused, even one with no end") {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/large";
  write_file(path, std::string(1024, 'x'));
  CHECK(read_text_file(path, 1024).size() == 1024);
  fs::resize_file(path, uintmax_t{1} << 30);
  CHECK_THROWS_WITH(read_text_file(path, 1024), Catch::EndsWith("is larger than the limit of 1 KiB"));
  CHECK_THROWS_WITH(read_text_file("/dev/zero", 1 << 20), Catch::EndsWith("the limit of 1 MiB"));
}

TEST_CASE("JSON is refused just past each limit on its shape") {
  const auto object_with = [](size_t keys) {
    return "{" + replaced(std::string(keys, 'k'), "k", R"("[\":":{},)") + "}";
  };
  CHECK_NOTHROW(check_json_limits(std::string(32, '[')));
  CHECK_THROWS_WITH(check_json_limits(std::string(33, '[')), "it is nested deeper than the limit of 32");
  CHECK_NOTHROW(check_json_limits("[" + object_with(1024) + "," + object_with(1024) + "]"));
  CHECK_THROWS_WITH(check_json_limits(object_with(1025)), "an object has more keys than the limit of 1,024");
  CHECK_THROWS_WITH(check_json_limits("[" + std::string(50000000, ',')),
                    Catch::StartsWith("it has more values"));
}

TEST_CASE("writing keeps a link and the file's permissions") {
  const ScratchFolder folder;
  const std::string link = folder.path() + "/link";
  const std::string real = folder.path() + "/real";
  fs::create_symlink("real", link);
  write_file(link, "first");
  fs::permissions(real, fs::perms::owner_all);
  write_file(link, "second");
  CHECK(fs::is_symlink(link));
  CHECK(read_if_present(real) == "second");
  CHECK(fs::status(real).permissions() == fs::perms::owner_all);
  CHECK(entries_of(folder.path()).size() == 2);
}

TEST_CASE("a file in /dev/shm is no stream") {
  CHECK_FALSE(is_stream("/dev/shm/report.json"));
  CHECK(is_stream("/dev/null"));
  CHECK(is_stream("/dev/stdout"));
}

TEST_CASE("only what an ended process of this machine made is removed") {
  const ScratchFolder folder;
  const std::string own = owned_name("numport-");
  const std::string dead = replaced(own, "-" + std::to_string(getpid()) + "-", "-2147483647-");
  const std::vector<std::string> kept = {own + "a", "numport-master", "numport-elsewher-2147483647-a"};
  for (const std::string& name : kept) fs::create_directories(folder.path() + "/" + name + "/inner");
  fs::create_directories(folder.path() + "/" + dead + "a/inner");
  fs::create_symlink("numport-master", folder.path() + "/" + dead + "link");
  remove_leftovers(folder.path(), "numport-");
  CHECK(entries_of(folder.path()).size() == kept.size());
  for (const std::string& name : kept) CHECK(is_present(folder.path() + "/" + name + "/inner"));
}

}  // namespace numport
