#include "roofcast/toolchain/cache.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "roofcast/base/files.hpp"
#include "roofcast/toolchain/process.hpp"
#include "support/empty_cache.hpp"

namespace roofcast::toolchain {
namespace {

class Cache : public WithEmptyCache {
 protected:
  [[nodiscard]] std::string only_entry() const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path())) {
      if (entry.is_regular_file()) return entry.path();
    }
    return {};
  }
};

TEST_F(Cache, KeepsAValueUnderItsKeyAlone) {
  cache_store({"a", "b"}, {"", std::string("1:\0", 3)});
  EXPECT_EQ(cache_lookup({"a", "b"}), (Fields{"", std::string("1:\0", 3)}));
  EXPECT_EQ(cache_lookup({"ab"}), std::nullopt);
}

TEST_F(Cache, ACutOrChangedEntryIsAMissAndIsMadeAgain) {
  cache_store({"key"}, {"some value"});
  const std::string sound = read_file(only_entry());
  for (std::size_t at = 0; at < sound.size(); ++at) {
    std::string changed = sound;
    changed[at] ^= 1;
    for (const std::string& damaged : {sound.substr(0, at), changed}) {
      write_file(only_entry(), damaged);
      EXPECT_EQ(cache_lookup({"key"}), std::nullopt);
    }
  }
  EXPECT_EQ(cached({"key"}, [] { return "anew"; }), "anew");
  EXPECT_EQ(cache_lookup({"key"}), Fields{"anew"});
}

TEST_F(Cache, IsPrivateToItsUser) {
  namespace fs = std::filesystem;
  const auto mode_of = [&](const char* name) { return fs::status(folder.path(name)).permissions(); };
  const auto make_open = [&](const char* name) {
    fs::create_directories(folder.path(name));
    fs::permissions(folder.path(name), fs::perms{0755});
  };
  setenv("ROOFCAST_CACHE", folder.path("new").c_str(), 1);
  cache_store({"key"}, {"value"});
  EXPECT_EQ(mode_of("new"), fs::perms::owner_all);

  make_open("users/compiled-1");
  make_open("users");
  setenv("ROOFCAST_CACHE", folder.path("users").c_str(), 1);
  cache_lookup({"key"});
  EXPECT_EQ(mode_of("users/compiled-1"), fs::perms::owner_all);
  EXPECT_EQ(mode_of("users"), fs::perms{0755});

  make_open("roofcast");
  unsetenv("ROOFCAST_CACHE");
  setenv("XDG_CACHE_HOME", folder.path().c_str(), 1);
  cache_lookup({"key"});
  unsetenv("XDG_CACHE_HOME");
  EXPECT_EQ(mode_of("roofcast"), fs::perms::owner_all);
}

TEST(Fields, OfAReleasedPickleStillDecode) {
  EXPECT_EQ(decode_fields("55669b0488b5662e1:a2:bc"), (Fields{"a", "bc"}));
  EXPECT_EQ(decode_fields("55669b0488b5662e1:a2:b"), std::nullopt);
}

TEST_F(Cache, AFolderThatCannotBeMadeOnlyCostsTime) {
  setenv("ROOFCAST_CACHE", (folder.write("file", "") + "/below").c_str(), 1);
  EXPECT_EQ(cached({"key"}, [] { return "first"; }), "first");
  EXPECT_EQ(cached({"key"}, [] { return "second"; }), "second");
}

TEST_F(Cache, ReadersSeeOneWritersWholeValueAcrossProcessesAndThreads) {
  cache_store({"key"}, {std::string(50000, 'a')});
  const auto stays_whole = [](char letter) {
    bool whole = true;
    for (int round = 0; round < 20; ++round) {
      cache_store({"key"}, {std::string(50000, letter)});
      whole &= cache_lookup({"key"}).has_value();
    }
    return whole;
  };
  const pid_t child = fork();
  if (child == 0) _exit(stays_whole('b') ? 0 : 1);
  std::thread other([&] { EXPECT_TRUE(stays_whole('c')); });
  EXPECT_TRUE(stays_whole('d'));
  other.join();
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Cache, AWriterThatIsKilledHalfWayLeavesTheOldValue) {
  cache_store({"key"}, {"old"});
  const auto store_until_killed = [] {
    const rlimit no_core{0, 0}, half{25000, 25000};
    setrlimit(RLIMIT_CORE, &no_core);
    setrlimit(RLIMIT_FSIZE, &half);
    std::signal(SIGXFSZ, SIG_DFL);
    cache_store({"key"}, {std::string(50000, 'a')});
  };
  EXPECT_EXIT(store_until_killed(), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_EQ(cache_lookup({"key"}), Fields{"old"});
}

TEST_F(Cache, AReadOnlyHomeOnlyCostsTime) {
  std::filesystem::permissions(folder.path(), std::filesystem::perms{0555});
  const auto works_without_storing = [&] {
    constexpr uid_t nobody = 65534;
    if (getuid() == 0 && setuid(nobody) != 0) _exit(2);  // root could write anyway
    unsetenv("ROOFCAST_CACHE");
    unsetenv("XDG_CACHE_HOME");
    setenv("HOME", folder.path().c_str(), 1);
    _exit(cached({"key"}, [] { return "made"; }) == "made" && !cache_lookup({"key"}) ? 0 : 1);
  };
  EXPECT_EXIT(works_without_storing(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace roofcast::toolchain
