#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace roofcast {

std::string_view trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// Returns the pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& pieces, std::string_view separator = ", ");

/// Finds the `count` candidates nearest to `word` by edit distance, whatever the letter case.
std::vector<std::string> closest(std::string_view word, const std::vector<std::string>& candidates, std::size_t count);

/// Ends a message about an unknown word with "did you mean 'x'?", or with the list of choices when none is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace roofcast
