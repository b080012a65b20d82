// What makes a run the one that a checkpoint came from.
#pragma once

#include <cauce/core/archive.hpp>

#include <map>

namespace cauce {

/// Descriptions of a run's parts, by name.
using Identity = std::map<std::string, std::string>;

/// Adds a digest of what a fitted step learned, under `name`, and one for each of its parts.
void identify(const Model& model, const std::string& name, Identity& identity);

/// Stores it in a node of an archive.
void put_identity(ArchiveWriter archive, const Identity& identity);

/// A sentence for each way in which `identity` differs from the stored one.
Names differences(const ArchiveReader& archive, const Identity& identity);

}  // namespace cauce
