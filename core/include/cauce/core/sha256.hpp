/// Checksums and fingerprints.
///
///     const std::string digest = Sha256{}.add(read_file("model.cauce")).hex();
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace cauce {

/// A running SHA-256.
class Sha256 {
 public:
  Sha256();

  /// Feeds more bytes.
  Sha256& add(std::span<const std::byte> bytes);
  Sha256& add(std::string_view text) { return add(std::as_bytes(std::span{text})); }
  /// Ends the sum and returns it as 64 hexadecimal digits.
  std::string hex();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace cauce
