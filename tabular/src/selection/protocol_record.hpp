// All that it takes to check or repeat a run of the protocol, as JSON.
#pragma once

#include <cauce/tabular/protocol.hpp>

namespace cauce {

std::string record_of(const Protocol& done, const Task& task, const Step& best, const Scorer& metric,
                      const ProtocolOptions& options);

}  // namespace cauce
