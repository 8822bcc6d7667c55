// Reads a thread's Python frames through the interpreter's C interface, which runs none of the program's code.
#include <dlfcn.h>

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "ranges/ranges.hpp"
#include "roofcast/job/installed.hpp"

namespace roofcast::runtime {
namespace {

struct PyObject;

/// Converts to whatever function it initialises.
struct PythonSymbol {
  const char* name;

  template <class Function>
  operator Function*() const {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }
};

struct Python {
  int (*is_running)() = PythonSymbol{"Py_IsInitialized"};
  void* (*thread_state)() = PythonSymbol{"PyGILState_GetThisThreadState"};
  int (*lock)() = PythonSymbol{"PyGILState_Ensure"};
  void (*unlock)(int) = PythonSymbol{"PyGILState_Release"};
  void (*take_error)(PyObject**, PyObject**, PyObject**) = PythonSymbol{"PyErr_Fetch"};
  void (*set_error)(PyObject*, PyObject*, PyObject*) = PythonSymbol{"PyErr_Restore"};
  void (*release)(PyObject*) = PythonSymbol{"Py_DecRef"};
  PyObject* (*frame_of)(void*) = PythonSymbol{"PyThreadState_GetFrame"};
  PyObject* (*caller_of)(PyObject*) = PythonSymbol{"PyFrame_GetBack"};
  PyObject* (*code_of)(PyObject*) = PythonSymbol{"PyFrame_GetCode"};
  int (*line_of)(PyObject*) = PythonSymbol{"PyFrame_GetLineNumber"};
  PyObject* (*interned)(const char*) = PythonSymbol{"PyUnicode_InternFromString"};
  const char* (*utf8_of)(PyObject*) = PythonSymbol{"PyUnicode_AsUTF8"};
  PyObject* (*attribute)(PyObject*, PyObject*) = PythonSymbol{"PyObject_GenericGetAttr"};
  PyObject* (*item)(PyObject*, PyObject*) = PythonSymbol{"PyObject_GetItem"};
  PyObject* (*type_of)(PyObject*) = PythonSymbol{"PyObject_Type"};
  int (*next_in)(PyObject*, std::ptrdiff_t*, PyObject**, PyObject**) = PythonSymbol{"PyDict_Next"};
  PyObject* (*weak_reference)(PyObject*, PyObject*) = PythonSymbol{"PyWeakref_NewRef"};
  PyObject* (*call)(PyObject*) = PythonSymbol{"PyObject_CallNoArgs"};
  /// Only a build without the lock has this. The lock is what guards the tables below.
  void (*free_threading)() = PythonSymbol{"PyUnstable_Module_SetGIL"};
};

const Python& python() { return lasting<Python>(); }

struct ReleaseObject {
  void operator()(PyObject* object) const { python().release(object); }
};
using OwnedObject = std::unique_ptr<PyObject, ReleaseObject>;

std::string text_in(PyObject* object) {
  const char* text = object == nullptr ? nullptr : python().utf8_of(object);
  return text == nullptr ? "" : text;
}

OwnedObject attribute_of(PyObject* object, const char* name) {
  return OwnedObject(python().attribute(object, OwnedObject(python().interned(name)).get()));
}

/// Returns the child's name within its parent, which may hold it in lists that are never called themselves.
std::string name_within(PyObject* parent, PyObject* child) {
  constexpr size_t most_searched_modules = 4096;
  std::deque<std::pair<PyObject*, std::string>> modules{{parent, ""}};
  for (size_t i = 0; i < std::min(modules.size(), most_searched_modules); ++i) {
    const OwnedObject children = attribute_of(modules[i].first, "_modules");
    PyObject *name = nullptr, *module = nullptr;
    for (std::ptrdiff_t at = 0; children && python().next_in(children.get(), &at, &name, &module) != 0;) {
      if (module == child) return modules[i].second + text_in(name);
      modules.emplace_back(module, modules[i].second + text_in(name) + '.');
    }
  }
  return "";
}

class PythonStack {
 public:
  const Site* site() {
    std::vector<OwnedObject> modules;
    const Code* users_code = nullptr;
    int line = 0;
    for (OwnedObject frame(python().frame_of(python().thread_state())); frame;
         frame.reset(python().caller_of(frame.get()))) {
      const Code& code = code_in(frame.get());
      if (users_code == nullptr && !code.users_file.empty()) users_code = &code, line = python().line_of(frame.get());
      if (!code.calls_module) continue;
      const OwnedObject locals(python().attribute(frame.get(), locals_name_));
      if (OwnedObject module{locals ? python().item(locals.get(), self_name_) : nullptr})
        modules.push_back(std::move(module));
    }
    const Site* site = nullptr;
    for (size_t i = modules.size(); i-- > 0;)
      site = module_site(site, i + 1 < modules.size() ? modules[i + 1].get() : nullptr, modules[i].get());
    if (users_code == nullptr) return site;
    const Site*& known = lines_[{site, users_code, line}];
    if (known == nullptr)
      known = lasting_site({site, RangeKind::line, users_code->users_file + ':' + std::to_string(line)});
    return known;
  }

 private:
  struct Code {
    OwnedObject object;  ///< Holding it keeps its address from being used again.
    bool calls_module = false;
    std::string users_file;  ///< This has no folder, and is empty for a library's code.
  };
  struct KnownModule {
    OwnedObject weak_reference;
    const Site* site = nullptr;
  };

  const Site* lasting_site(Site site) { return &*sites_.insert(std::move(site)).first; }

  const Code& code_in(PyObject* frame) {
    OwnedObject object(python().code_of(frame));
    if (const auto known = codes_.find(object.get()); known != codes_.end()) return known->second;
    const std::string path = text_in(attribute_of(object.get(), "co_filename").get());
    const bool calls_module = path.ends_with("torch/nn/modules/module.py") &&
                              text_in(attribute_of(object.get(), "co_name").get()) == "_wrapped_call_impl";
    const bool is_users = !is_installed_path(path) && (!path.starts_with('<') || path == "<string>");
    const PyObject* key = object.get();
    return codes_
        .try_emplace(key, Code{std::move(object), calls_module, is_users ? path.substr(path.rfind('/') + 1) : ""})
        .first->second;
  }

  const Site* module_site(const Site* outer, PyObject* parent, PyObject* module) {
    KnownModule& known = modules_[{outer, module}];
    if (known.weak_reference && OwnedObject(python().call(known.weak_reference.get())).get() == module)
      return known.site;
    const std::string type = text_in(attribute_of(OwnedObject(python().type_of(module)).get(), "__name__").get());
    const std::string own = parent == nullptr ? "" : name_within(parent, module);
    const bool is_within_root = outer == nullptr || outer->parent == nullptr;
    const std::string name = (is_within_root ? "" : outer->name + '.') + (own.empty() ? type : own);
    known = {OwnedObject(python().weak_reference(module, nullptr)),
             lasting_site({outer, RangeKind::module, name, type})};
    return known.site;
  }

  PyObject* locals_name_ = python().interned("f_locals");
  PyObject* self_name_ = python().interned("self");
  std::set<Site> sites_;
  std::unordered_map<const PyObject*, Code> codes_;
  std::map<std::pair<const Site*, const PyObject*>, KnownModule> modules_;
  std::map<std::tuple<const Site*, const Code*, int>, const Site*> lines_;
};

}  // namespace

const Site* python_site() {
  const Python& api = python();
  // The first of these came with Python 3.9, and all the others are as old or older.
  if (api.caller_of == nullptr || api.free_threading != nullptr || api.is_running() == 0 ||
      api.thread_state() == nullptr)
    return nullptr;
  const int held = api.lock();
  PyObject *type = nullptr, *value = nullptr, *traceback = nullptr;
  api.take_error(&type, &value, &traceback);
  const Site* site = lasting<PythonStack>().site();
  api.set_error(type, value, traceback);
  api.unlock(held);
  return site;
}

}  // namespace roofcast::runtime
