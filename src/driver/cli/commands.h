// The commands. Each returns its exit code, or throws Error.
#pragma once

#include <string>

#include "driver/flags/arguments.h"

namespace numport {

int run_command(const RunOptions& options, const OutputOptions& output);
int cluster_command(const RunOptions& options, const ClusterOptions& cluster, const OutputOptions& output);
int replay_command(const RunOptions& options, const OutputOptions& output, const std::string& case_id);
int matrix_command(const MatrixOptions& matrix, const RunOptions& options, const OutputOptions& output);
int bisect_command(const std::string& case_id, const std::vector<std::string>& candidates,
                   const MatrixOptions& matrix, const RunOptions& options);
int report_command(const std::vector<std::string>& names, bool strict, const OutputOptions& output);
int trim_command(const std::vector<std::string>& names);
int compare_command(const CompareOptions& compare, bool strict, const OutputOptions& output);
int audit_command(AuditOptions options, bool strict, const OutputOptions& output);
int triage_command(TriageOptions options, const OutputOptions& output);
int list_command(const Selection& selection, bool verbose);
int info_command(const RunOptions& options);
int print_command(const std::string& text);

}  // namespace numport
