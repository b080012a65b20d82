// What neighbours and SVM both keep in a model file.
#pragma once

#include <cauce/core/archive.hpp>

namespace cauce {

/// Makes the node a table: the list `names`, and each column under its position.
void put_table(ArchiveWriter node, const Table& table);

/// The table that the node is, which must have this many rows.
Table get_table(const ArchiveReader& node, std::size_t rows);

/// An enumeration that was stored as its number, from 0 to that of `last`.
template <class E>
E get_choice(const ArchiveReader& archive, std::string_view key, E last) {
  const auto number = archive.get<std::size_t>(key);
  archive.require(number <= static_cast<std::size_t>(last), "'" + std::string{key} + "' is a known choice");
  return static_cast<E>(number);
}

}  // namespace cauce
