/// Images that arrive in memory, as in a request's body.
///
///     const Raster photo = decode_image(std::as_bytes(std::span{body}));
#pragma once

#include <cauce/data/raster.hpp>

namespace cauce {

/// The pixels of a JPEG or PNG file's contents, as `read_image` gives them. Throws DataError if they are
/// corrupt or too many.
Raster decode_image(std::span<const std::byte> contents, const ImageOptions& options = {});

}  // namespace cauce
