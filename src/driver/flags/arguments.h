// Everything that a command line can say.
#pragma once

#include <string>
#include <vector>

#include "driver/model/options.h"

namespace numport {

enum class Form { json, junit, html, markdown, record, program, issue };

// The parts of a command line that decide which existing reports it may replace.
struct Origin {
  std::string command;
  std::string node;
  int shard = 1;
  int shards = 1;
  bool has_launcher = false;
};

struct OutputOptions {
  Origin origin;
  std::string json;
  std::string junit;
  std::string html;
  std::string markdown;
  std::string record;
  std::string baseline;
  std::vector<std::string> waivers;
  std::string emit_c;
  std::string emit_issue;
  std::string floors;  // an input file, like `baseline`
  bool verbose = false;
};

struct MatrixOptions {
  std::string file;
  std::string build_cache;
  std::vector<std::string> cell;  // for bisect: AXIS=VALUE
  int shard = 1;
  int shards = 1;
  bool dry_run = false;
  bool resumes = false;
};

struct CompareOptions {
  std::string before;
  std::string after;
  bool allows_lost = false;
};

// Options that only the agents on a cluster's nodes take.
struct AgentOptions {
  bool only_identifies = false;
  std::vector<std::string> files;
  std::string pairs;
};

struct Arguments {
  RunOptions run;
  OutputOptions output;
  ClusterOptions cluster;
  AuditOptions audit;
  TriageOptions triage;
  MatrixOptions matrix;
  CompareOptions compare;
  AgentOptions agent;
  bool has_level = false;
  std::string program;  // of --for
  std::vector<std::string> operands;
  std::vector<std::string> rest;  // the words after "--", unparsed
};

}  // namespace numport
