#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace roofcast::toolchain {

using Fields = std::vector<std::string>;

/// Returns a short text that stands for the bytes.
std::string digest(std::string_view bytes);

/// Joins any strings into one, with a checksum. Decoding gives nothing if the bytes were cut or changed.
std::string encode_fields(const Fields& fields);
std::optional<Fields> decode_fields(std::string_view bytes);

/// Makes the cache's folder, or the one of this name in it, private to the user. The path is empty if there is no
/// cache.
std::string cache_folder(std::string_view name = {});

/// The cache on disk only saves time: an entry that cannot be read is a miss, and one that cannot be written is lost.
std::optional<Fields> cache_lookup(const Fields& key);
void cache_store(const Fields& key, const Fields& value);

/// Returns the stored text, or else the result of `make`, which is then stored.
std::string cached(const Fields& key, const std::function<std::string()>& make);

}  // namespace roofcast::toolchain
