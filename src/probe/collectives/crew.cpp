#include "probe/collectives/crew.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "probe/core/channel.h"
#include "probe/core/mailbox.h"

namespace numport {
namespace collectives {

struct Crew::Seat {
  std::atomic<uint32_t> assigned;  // the number of a round, as are the next two
  std::atomic<uint32_t> answered;
  std::atomic<uint32_t> arrived;
  std::atomic<uint32_t> present;
  FixedText<256> check;  // empty to dismiss
  Settings settings;
  uint32_t refusals;
  Mailbox reply;
};

namespace {

void announce(std::atomic<uint32_t>& word, uint32_t value) {
  word = value;
  syscall(SYS_futex, &word, FUTEX_WAKE, 1, nullptr, nullptr, 0);
}

void doze(std::atomic<uint32_t>& word, uint32_t while_it_is, long milliseconds) {
  const timespec limit = {0, milliseconds * 1000000};
  syscall(SYS_futex, &word, FUTEX_WAIT, while_it_is, &limit, nullptr, 0);
}

}  // namespace

void Crew::join(const std::string& folder, int rank, int size) {
  const std::string path = folder + "/crew";
  const size_t bytes = sizeof(Seat) * static_cast<size_t>(size);
  const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const int error = file < 0 ? errno : posix_fallocate(file, 0, static_cast<off_t>(bytes));
  void* memory = error != 0 ? MAP_FAILED : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED)
    throw std::system_error(error != 0 ? error : errno, std::generic_category(), path);
  close(file);
  seats_ = static_cast<Seat*>(memory);
  rank_ = rank;
  size_ = size;
}

void Crew::assemble() {
  announce(seats_[rank_].present, 1);
  for (int rank = 0; rank < size_; ++rank) {
    while (seats_[rank].present == 0) {
      doze(seats_[rank].present, 0, 1);
      if (make_progress) make_progress();
    }
  }
}

std::vector<std::vector<Failure>> Crew::lead(const Assignment& assignment, int ranks,
                                             const std::function<std::vector<Failure>()>& own_work) {
  seats_[0].assigned = ++round_;
  for (int rank = 1; rank < ranks; ++rank) {
    seats_[rank].check.set(assignment.check);
    seats_[rank].settings = assignment.settings;
    seats_[rank].refusals = assignment.refusals;
    announce(seats_[rank].assigned, round_);
  }
  std::vector<std::vector<Failure>> failures = {own_work()};
  for (int rank = 1; rank < ranks; ++rank) {
    Seat& seat = seats_[rank];
    for (uint32_t seen = 0; (seen = seat.answered) != round_;) {
      doze(seat.answered, seen, 1);
      if (make_progress && seat.answered != round_) make_progress();
    }
    failures.push_back(seat.reply.collect());
  }
  seats_[0].answered = round_;
  return failures;
}

void Crew::dismiss() {
  ++round_;
  for (int rank = 1; rank < size_; ++rank) {
    seats_[rank].check.set("");
    announce(seats_[rank].assigned, round_);
  }
}

void Crew::follow(const std::function<std::vector<Failure>(const Assignment&)>& work) {
  Seat& seat = seats_[rank_];
  for (;;) {
    while (seat.assigned == round_) {
      doze(seat.assigned, round_, seats_[0].answered < round_ ? 1 : 900);
      if (make_progress && seats_[0].answered < round_) make_progress();
    }
    round_ = seat.assigned;
    const Assignment assignment = {seat.check.get(), seat.settings, seat.refusals};
    if (assignment.check.empty()) return;
    seat.reply.deliver([&] { return work(assignment); });
    beat();
    announce(seat.answered, round_);
  }
}

void Crew::note_arrival() { seats_[rank_].arrived = round_; }

bool Crew::has_arrived(int rank) const { return seats_[rank].arrived == round_; }

}  // namespace collectives
}  // namespace numport
