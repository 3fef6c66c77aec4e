// The messages of libraries and launchers that point to a cause.
#pragma once

#include <string_view>
#include <vector>

#include "driver/model/triage.h"

namespace numport {

struct KnownMessage {
  enum Effect {
    fails,
    warns,    // a job may go on after it
    follows,  // it is what the other ranks say after one has failed
  };

  std::vector<std::string_view> phrases;  // any of them
  Effect effect;
  Mechanism mechanism;
};

constexpr const char* kGpuAddressMechanism = "gpu-illegal-address";
constexpr const char* kTwoOpenMpsMechanism = "two-openmp-runtimes";

// The most telling come first.
const std::vector<KnownMessage>& known_messages();

// The first of them that the line has, or null.
const KnownMessage* known_message_in(std::string_view line);

}  // namespace numport
