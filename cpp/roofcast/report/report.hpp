#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "roofcast/report/document.hpp"

namespace roofcast {

using Json = nlohmann::ordered_json;

/// All JSON that roofcast writes has this version. Adding a key keeps it; changing or removing one raises it.
inline constexpr int json_format_version = 1;

/// A report is one answer in both forms: a document for people and data for programs.
class Report {
 public:
  /// `data` is an object. The keys "format" (as in "roofcast.prediction" for that `kind`) and "version" go before it.
  Report(std::string_view kind, Document document, Json data);

  [[nodiscard]] const Document& document() const { return document_; }
  [[nodiscard]] const Json& data() const { return *data_; }

  /// Numbers that are not finite become null, and bytes that are not UTF-8 become U+FFFD.
  [[nodiscard]] std::string json() const;

 private:
  Document document_;
  std::shared_ptr<const Json> data_;
};

/// Parses what Report::json wrote to a file. Throws if it is of another kind or of a newer version.
Json read_report(const std::string& path, std::string_view kind);

}  // namespace roofcast
