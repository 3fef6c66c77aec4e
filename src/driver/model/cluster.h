// The nodes of a cluster, and what was measured between them.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "protocol/messages.h"

namespace numport {

// Indexes into Report::nodes, kept as ranges: most sets are nearly all of the nodes.
class NodeSet {
 public:
  void add(size_t index) { add(index, index + 1); }
  void add(const NodeSet& other);
  bool empty() const { return ranges_.empty(); }
  size_t size() const;
  std::vector<size_t> indexes() const;
  bool operator<(const NodeSet& other) const { return ranges_ < other.ranges_; }

 private:
  void add(size_t first, size_t end);

  std::map<size_t, size_t> ranges_;
};

struct NodeFigure {
  size_t target = 0;
  std::string check;
  Figure figure;
};

// Keys in Node::identity.
constexpr const char* kGpuIdentity = "GPU";
constexpr const char* kCoresIdentity = "cores";
constexpr const char* kModelIdentity = "model";
constexpr const char* kBiosIdentity = "BIOS";
constexpr const char* kMicrocodeIdentity = "microcode";
constexpr const char* kGpuFirmwareIdentity = "GPU firmware";

// Whether the key names a library, the kernel or a driver.
bool is_software_identity(const std::string& key);
// Whether the key names firmware, in which sound nodes often differ.
bool is_firmware_identity(const std::string& key);

// Identical nodes reserve slightly different amounts. 0 is unknown, and equals anything.
bool is_same_memory(uint64_t bytes, uint64_t other);
// "251.4 GiB".
std::string memory_text(uint64_t bytes);

struct Node {
  enum class State { pending, done, absent, refused, died, hung };

  std::string name;
  State state = State::pending;
  std::string reason;    // why it is not done
  std::string machine;   // the boot id; nodes with the same one share their cores
  std::string network;   // its network namespace; nodes with the same one and machine share a loopback
  Environment identity;  // what identical nodes have in common
  uint64_t memory_bytes = 0;
  std::vector<std::string> stages;  // the stages that it has finished
  std::vector<std::string> errors;
  std::vector<NodeFigure> figures;
  std::optional<Level> level;                 // the level that it ran at; old cluster reports lack it
  std::shared_ptr<const Environment> inputs;  // digests for those stages, or null; shared by identical nodes
  int gpus = 0;                               // as listed by the scheduler
  std::vector<std::string> partly_allocated;  // identity keys of resources that the job held only part of
  std::string out_of_service;                 // the scheduler's reason, if the node is already drained

  bool is_lost() const { return state != State::pending && state != State::done; }
};

// A job of MPI ranks, one on each of its nodes.
struct Link {
  std::string check;
  NodeSet nodes;
  std::string skip_reason;
  std::string error;    // why the job did not start
  std::string failure;  // what went wrong after it started
  Kind kind = Kind::wrong_result;
  Severity severity = Severity::fail;
  NodeSet seen_by;  // the nodes that saw the failure
  uint64_t calls = 0;
  std::vector<Figure> figures;

  bool is_noisy() const;
  bool has_gone_wrong() const { return !failure.empty() && kind != Kind::slow; }
};

// One figure of a cluster, over runs on different days.
struct Trend {
  struct Point {
    std::string started;
    double usual;
    double worst;
    std::string worst_on;
  };

  std::string name;
  std::string place;
  std::vector<Point> points;  // the oldest first
};

const char* name_of(Node::State state);
// Throws std::invalid_argument.
Node::State node_state_named(const std::string& name);

std::string hostlist_of(const NodeSet& set, const std::vector<Node>& nodes);

}  // namespace numport
