// Runs launcher commands in parallel, and tracks the answer that each node owes.
#pragma once

#include <functional>
#include <map>

#include "driver/launch/process.h"

namespace numport {

struct RemoteCommand {
  Command command;
  std::vector<std::string> nodes;
  std::vector<std::string> machines;  // machines that the command needs exclusively
};

// What is known of a node that has not answered. It does not yet say who is at fault.
struct MissingAnswer {
  bool has_started = false;
  bool fell_silent = false;
  bool was_outlived = false;   // other nodes of the same command were heard from well after this one
  std::string last_output;     // what the launcher printed
  bool was_cut_short = false;  // it began to answer, so either it or the launcher lost the rest
};

struct RemoteCommandEnd {
  std::map<std::string, MissingAnswer> missing_answers;
  bool was_killed = false;  // the launcher itself, from outside
};

struct RemoteCommandObserver {
  std::function<void(size_t remote, const std::string& node, const std::string& answer)> on_answer;
  // Not called for commands that an interrupt stops.
  std::function<void(size_t remote, const RemoteCommandEnd&)> on_end;
  // After such an answer, the other nodes of the command have a few seconds for theirs.
  std::function<bool(const std::string& answer)> ends_command = nullptr;
};

constexpr size_t kMostRemoteCommands = 2000;

// Runs up to `width` commands at a time. Gives up on a node after `silence` seconds without a heartbeat.
void run_remote_commands(const std::vector<RemoteCommand>& remotes, size_t width, double silence,
                         const RemoteCommandObserver& observer);

}  // namespace numport
