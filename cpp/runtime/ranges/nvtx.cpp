// NVTX's headers load the library that NVTX_INJECTION64_PATH names, and let it fill in their tables of functions.
#include <atomic>
#include <cwchar>
#include <set>

#include "ranges/ranges.hpp"

namespace roofcast::runtime {
namespace {

/// This is nvtxEventAttributes_t.
struct NvtxEvent {
  std::uint16_t version, size;
  std::array<std::uint32_t, 5> category_and_colour;
  std::uint64_t payload;
  enum class Text : std::int32_t { none, narrow, wide, registered } text_type;
  const void* text;
};

std::string text_of_nvtx(const char* text) { return text == nullptr ? "" : text; }

/// The program's locale may know only ASCII, so this encodes UTF-8 itself.
std::string text_of_nvtx(const wchar_t* text) {
  std::string bytes;
  for (const wchar_t letter : std::wstring_view(text == nullptr ? L"" : text)) {
    const int more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
    bytes += static_cast<char>((more == 0 ? 0 : 0xff80 >> more) | letter >> 6 * more);
    for (int i = more; i-- > 0;) bytes += static_cast<char>(0x80 | (letter >> 6 * i & 0x3f));
  }
  return bytes;
}

std::string text_of_nvtx(const NvtxEvent* event) {
  if (event == nullptr || event->text_type == NvtxEvent::Text::none) return "";
  return event->text_type == NvtxEvent::Text::wide ? text_of_nvtx(static_cast<const wchar_t*>(event->text))
                                                   : text_of_nvtx(static_cast<const char*>(event->text));
}

/// The handle of a domain or a registered string is its text.
template <class Letter>
const char* nvtx_handle(const Letter* text) {
  const char* handle = "";
  driver_call([&] { handle = lasting<std::set<std::string>>().insert(text_of_nvtx(text)).first->c_str(); });
  return handle;
}

template <class Letter>
const char* nvtx_register(const char* /*domain*/, const Letter* text) {
  return nvtx_handle(text);
}

/// CUB and Thrust mark each of their algorithms.
bool marks_algorithms(const char* domain) { return domain != nullptr && std::string_view(domain) == "CCCL"; }

template <class Text>
int nvtx_push_in(const char* domain, const Text* text) {
  if (!marks_algorithms(domain)) return open_marked({domain}, text_of_nvtx(text));
  Operators& thread = operators();
  thread.open(domain, RangeKind::operation, text_of_nvtx(text), thread.depth == 0 ? nullptr : thread.innermost()->site);
  return 0;
}

int nvtx_pop_in(const char* domain) {
  if (!marks_algorithms(domain)) return close_marked({domain});
  operators().close(domain);
  return 0;
}

std::atomic<std::uint64_t> last_nvtx_key = 0;

template <class Text>
std::uint64_t nvtx_start_in(const char* domain, const Text* text) {
  const std::uint64_t key = ++last_nvtx_key;
  open_marked({domain, key, true}, text_of_nvtx(text));
  return key;
}

void nvtx_end_in(const char* domain, std::uint64_t key) {
  if (key != 0) close_marked({domain, key});
}

template <class Text>
int nvtx_push(const Text* text) {
  return nvtx_push_in(nullptr, text);
}
int nvtx_pop() { return nvtx_pop_in(nullptr); }
template <class Text>
std::uint64_t nvtx_start(const Text* text) {
  return nvtx_start_in(nullptr, text);
}
void nvtx_end(std::uint64_t key) { nvtx_end_in(nullptr, key); }

/// This is NvtxExportTableCallbacks.
struct NvtxTables {
  size_t bytes;
  int (*table_of)(int module, void**** table, unsigned* size);

  /// Fills in the functions that have consecutive numbers from `first` on.
  template <class... Functions>
  void fill(int module, unsigned first, Functions*... functions) const {
    void*** table = nullptr;
    unsigned last = 0;
    if (table_of(module, &table, &last) == 0 || first + sizeof...(functions) > last + 1) return;
    ((*table[first++] = reinterpret_cast<void*>(functions)), ...);
  }
};

}  // namespace

ROOFCAST_EXPORT int InitializeInjectionNvtx2(const void* (*export_table)(std::uint32_t)) {
  // These numbers are those of nvtxTypes.h.
  constexpr int callbacks_table = 1, core_module = 1, domains_module = 5;
  constexpr unsigned range_start_ex = 4, domain_range_start_ex = 2, domain_register_string = 10;
  const auto* tables = static_cast<const NvtxTables*>(export_table(callbacks_table));
  if (tables == nullptr) return 0;
  tables->fill(core_module, range_start_ex, nvtx_start<NvtxEvent>, nvtx_start<char>, nvtx_start<wchar_t>, nvtx_end,
               nvtx_push<NvtxEvent>, nvtx_push<char>, nvtx_push<wchar_t>, nvtx_pop);
  tables->fill(domains_module, domain_range_start_ex, nvtx_start_in<NvtxEvent>, nvtx_end_in, nvtx_push_in<NvtxEvent>,
               nvtx_pop_in);
  tables->fill(domains_module, domain_register_string, nvtx_register<char>, nvtx_register<wchar_t>, nvtx_handle<char>,
               nvtx_handle<wchar_t>);
  return 1;
}

}  // namespace roofcast::runtime
