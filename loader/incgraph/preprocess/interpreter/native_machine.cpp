// The replay loop in C++. It is the twin of the class in machine.py, which documents the methods and says why
// both exist. __init__.py explains segments, effects and replay.
//
// It is quick because a replay touches no Python object. Each macro name and each value gets a small number,
// so the macro table is an array. Each Python object that the loop meets (see segments.py) is mirrored once
// by a struct with direct pointers. Python is called only to interpret a segment in a new state, or to resolve
// an effect's includes on a new include path.

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <cstdint>
#include <deque>
#include <new>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace {

constexpr long DEEPEST = 199;

// Thrown when a Python exception is set. It is caught where control returns to Python.
struct PythonError {};

// An owned reference. Making one from a call that failed throws.
class Ref {
 public:
  Ref() = default;
  explicit Ref(PyObject* owned) : object_(owned) {
    if (!owned) throw PythonError{};
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref&& other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() { Py_XDECREF(object_); }
  static Ref to(PyObject* borrowed) { return Ref(Py_NewRef(borrowed)); }
  operator PyObject*() const { return object_; }
  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  PyObject* object_ = nullptr;
};

Ref attribute(PyObject* object, const char* name) { return Ref(PyObject_GetAttrString(object, name)); }

// Calls `visit` with each item of a Python iterable.
template <typename Visit>
void for_each(PyObject* iterable, Visit visit) {
  Ref iterator(PyObject_GetIter(iterable));
  while (PyObject* item = PyIter_Next(iterator)) visit(Ref(item));
  if (PyErr_Occurred()) throw PythonError{};
}

// Numbers Python objects, so that equal ones get the same number. None is 0.
class Numbers {
 public:
  Numbers() { of(Py_None); }
  // The object's number, or 0 if it has none yet.
  uint32_t find(PyObject* object) const {
    PyObject* number = PyDict_GetItemWithError(numbers_, object);
    if (!number && PyErr_Occurred()) throw PythonError{};
    return number ? PyLong_AsUnsignedLong(number) : 0;
  }
  // The object's number, which is made if need be.
  uint32_t of(PyObject* object) {
    uint32_t number = find(object);
    if (number || (object == Py_None && !objects_.empty())) return number;
    if (PyDict_SetItem(numbers_, object, Ref(PyLong_FromSize_t(objects_.size()))) < 0) throw PythonError{};
    objects_.push_back(object);
    return objects_.size() - 1;
  }
  PyObject* operator[](uint32_t number) const { return objects_[number]; }

 private:
  Ref numbers_{PyDict_New()};
  std::vector<PyObject*> objects_;  // The dict keeps them alive.
};

struct Segment;

// Mirrors a ResolvedHeader.
struct Header {
  Ref object;
  uint32_t stop = 0;
  Segment* first = nullptr;
};

// Mirrors a ResolvedIncludes.
struct Includes {
  Ref object;
  std::vector<Header*> targets;
  std::string units;  // The units kept on it, as a bitset with the lowest byte first.
};

// Mirrors a SegmentEffect.
struct Effect {
  Ref object;
  std::vector<std::pair<uint32_t, uint32_t>> writes;  // Each is a name and a value.
  bool has_lines = false;
  Segment* next = nullptr;
  std::unordered_map<uint32_t, Includes*> by_search;  // What its lines led to on each include path.
  // The entry that was used last. Units that follow each other mostly have the same include path.
  uint32_t last_search = 0;
  Includes* last_group = nullptr;
};

// A node of the decision tree that holds a segment's effects. The interpreter is deterministic, so the name
// that it reads next follows from the values that it has read so far. An inner node tests that name, and a
// leaf has the effect. A lookup so reads just the macros that the interpreter would.
struct Node {
  Effect* effect = nullptr;
  uint32_t name = 0;
  uint32_t value = 0;  // The first value seen, which is mostly the only one. It leads to `usual`.
  Node* usual = nullptr;
  std::unordered_map<uint32_t, Node*>* others = nullptr;
};

// Mirrors a Segment.
struct Segment {
  Ref object;
  Node root;
};

class Machine {
 public:
  void begin(PyObject* search) {
    search_ = values_.of(search);
    met_.clear();
  }

  void restore(PyObject* macros) {
    macros_.assign(macros_.size(), 0);
    for (auto [name, value] : numbered(macros)) macros_[name] = value;
  }

  Ref macros() const {
    Ref found(PyDict_New());
    for (uint32_t name = 0; name < macros_.size(); ++name)
      if (macros_[name] && PyDict_SetItem(found, names_[name], values_[macros_[name]]) < 0) throw PythonError{};
    return found;
  }

  Ref get(PyObject* name) const { return Ref::to(values_[macros_[names_.find(name)]]); }

  void follow(PyObject* object, long depth, PyObject* interpret, PyObject* resolve) {
    Header* start = header(object);
    if (!macros_[start->stop]) enter(start->first, depth, interpret, resolve);
  }

  void reopen(PyObject* object) { open(*header(object)); }

  void keep(size_t bit) {
    for (Includes* group : met_) {
      if (group->units.empty()) kept_.push_back(group);
      if (group->units.size() <= bit / 8) group->units.resize(bit / 8 + 1);
      group->units[bit / 8] |= static_cast<char>(1 << bit % 8);
    }
  }

  Ref take() {
    Ref taken(PyList_New(0));
    for (Includes* group : std::exchange(kept_, {})) {
      std::string units = std::exchange(group->units, {});
      Ref bits(PyObject_CallMethod(reinterpret_cast<PyObject*>(&PyLong_Type), "from_bytes", "y#s", units.data(),
                                   static_cast<Py_ssize_t>(units.size()), "little"));
      if (PyList_Append(taken, Ref(PyTuple_Pack(2, group->object.get(), bits.get()))) < 0) throw PythonError{};
    }
    return taken;
  }

 private:
  // Runs a file from `segment` to its end, and each file that it includes.
  void enter(Segment* segment, long depth, PyObject* interpret, PyObject* resolve) {
    if (depth > DEEPEST) {
      PyErr_SetString(PyExc_RecursionError, "includes nest too deep");
      throw PythonError{};
    }
    // A long replay never returns to Python by itself, so Ctrl-C has to be looked for.
    if (++entered_ % 65536 == 0 && PyErr_CheckSignals() < 0) throw PythonError{};
    while (segment) {
      Effect* effect = recall(*segment);
      if (!effect) effect = learn(*segment, depth, interpret);
      for (auto [name, value] : effect->writes) macros_[name] = value;
      if (effect->has_lines) {
        Includes* group = effect->last_search == search_ ? effect->last_group : resolved(*effect, resolve);
        met_.push_back(group);
        for (Header* target : group->targets)
          if (!macros_[target->stop]) enter(target->first, depth + 1, interpret, resolve);
      }
      segment = effect->next;
    }
  }

  // The effect that is known for the current macros, or null.
  Effect* recall(const Segment& segment) const {
    const Node* node = &segment.root;
    while (node->usual) {
      uint32_t value = macros_[node->name];
      if (value == node->value) {
        node = node->usual;
        continue;
      }
      if (!node->others) return nullptr;
      auto other = node->others->find(value);
      if (other == node->others->end()) return nullptr;
      node = other->second;
    }
    return node->effect;
  }

  // Has Python interpret the segment, and enters the effect in the tree unless it must not be replayed.
  Effect* learn(Segment& from, long depth, PyObject* interpret) {
    Ref answer(PyObject_CallFunction(interpret, "Ol", from.object.get(), depth));
    PyObject *object, *reads;
    if (!PyArg_ParseTuple(answer, "OO", &object, &reads)) throw PythonError{};
    Effect& effect = effects_.emplace_back();
    effect.object = Ref::to(object);
    effect.writes = numbered(attribute(object, "writes"));
    effect.has_lines = PyObject_IsTrue(attribute(object, "lines")) > 0;
    effect.next = segment(attribute(object, "next"));
    if (reads == Py_None) return &effect;
    Node* node = &from.root;
    for_each(reads, [&](const Ref& read) { node = branch(*node, name(read)); });
    node->effect = &effect;
    return &effect;
  }

  // The child of `node` for the current value of `name`. It is made if need be.
  Node* branch(Node& node, uint32_t name) {
    bool is_new = !node.usual && !node.effect;
    if (is_new) node = {nullptr, name, macros_[name], &nodes_.emplace_back(), nullptr};
    if (node.name != name) {
      PyErr_SetString(PyExc_AssertionError, "the same values led the interpreter to another macro");
      throw PythonError{};
    }
    if (node.value == macros_[name]) return node.usual;
    if (!node.others) node.others = &tables_.emplace_back();
    Node*& other = (*node.others)[macros_[name]];
    if (!other) other = &nodes_.emplace_back();
    return other;
  }

  // The effect's lines as the current include path resolves them.
  Includes* resolved(Effect& effect, PyObject* resolve) {
    auto known = effect.by_search.find(search_);
    Includes* found = known != effect.by_search.end() ? known->second : nullptr;
    if (!found) {
      Ref object(PyObject_CallOneArg(resolve, effect.object));
      found = &groups_[object];
      if (!found->object) {
        std::vector<Header*> targets;
        for_each(attribute(object, "targets"), [&](const Ref& target) { targets.push_back(header(target)); });
        *found = {std::move(object), std::move(targets), {}};
      }
      effect.by_search[search_] = found;
    }
    effect.last_search = search_;
    effect.last_group = found;
    return found;
  }

  // The mirror of a Python object. This and `segment` make it when they first meet the object.
  Header* header(PyObject* object) {
    Header& found = headers_[object];
    if (!found.object) {
      found.object = Ref::to(object);
      open(found);
    }
    return &found;
  }

  void open(Header& header) {
    header.stop = name(attribute(header.object, "stop"));
    header.first = segment(attribute(header.object, "first"));
  }

  Segment* segment(PyObject* object) {
    if (object == Py_None) return nullptr;
    Segment& found = segments_[object];
    if (!found.object) found.object = Ref::to(object);
    return &found;
  }

  // The number of a name, for which the macro table then has room.
  uint32_t name(PyObject* object) {
    uint32_t number = names_.of(object);
    if (number >= macros_.size()) macros_.resize(number + 1);
    return number;
  }

  // A Python dict of macros, as pairs of numbers.
  std::vector<std::pair<uint32_t, uint32_t>> numbered(PyObject* macros) {
    std::vector<std::pair<uint32_t, uint32_t>> pairs;
    PyObject *key, *value;
    for (Py_ssize_t position = 0; PyDict_Next(macros, &position, &key, &value);)
      pairs.emplace_back(name(key), values_.of(value));
    return pairs;
  }

  Numbers names_, values_;
  std::vector<uint32_t> macros_{0};  // The macro table: the value of each name.
  uint32_t search_ = 0;              // The include path of the current unit.
  uint32_t entered_ = 0;             // How many files have been entered.
  std::vector<Includes*> met_;       // Since `begin`.
  std::vector<Includes*> kept_;      // Those that have units, since `take`.
  // These own the mirrors and the trees. Neither kind of container moves what it holds, so pointers stay valid.
  std::unordered_map<PyObject*, Header> headers_;
  std::unordered_map<PyObject*, Segment> segments_;
  std::unordered_map<PyObject*, Includes> groups_;
  std::deque<Effect> effects_;
  std::deque<Node> nodes_;
  std::deque<std::unordered_map<uint32_t, Node*>> tables_;
};

// The rest makes Machine a Python class.

struct MachineObject {
  PyObject_HEAD
  Machine* machine;
};

// Runs `work`, and turns a C++ exception into the null result by which Python expects an error.
template <typename Work>
PyObject* with_python_errors(Work work) {
  try {
    return work().release();
  } catch (const PythonError&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

Machine& machine(PyObject* self) { return *reinterpret_cast<MachineObject*>(self)->machine; }
Ref none() { return Ref::to(Py_None); }

#define METHOD(name, convention, ...)                                                       \
  {                                                                                         \
    #name, [](PyObject* self, [[maybe_unused]] PyObject* argument) -> PyObject* {           \
      return with_python_errors([&]() -> Ref { __VA_ARGS__ });                              \
    }, convention, nullptr                                                                  \
  }

PyMethodDef methods[] = {
    METHOD(begin, METH_O, machine(self).begin(argument); return none();),
    METHOD(restore, METH_O, machine(self).restore(argument); return none();),
    METHOD(macros, METH_NOARGS, return machine(self).macros();),
    METHOD(get, METH_O, return machine(self).get(argument);),
    METHOD(follow, METH_VARARGS,
           PyObject *header, *interpret, *resolve;
           long depth;
           if (!PyArg_ParseTuple(argument, "OlOO", &header, &depth, &interpret, &resolve)) throw PythonError{};
           machine(self).follow(header, depth, interpret, resolve);
           return none();),
    METHOD(reopen, METH_O, machine(self).reopen(argument); return none();),
    METHOD(keep, METH_O,
           size_t bit = PyLong_AsSize_t(argument);
           if (PyErr_Occurred()) throw PythonError{};
           machine(self).keep(bit);
           return none();),
    METHOD(take, METH_NOARGS, return machine(self).take();),
    {nullptr, nullptr, 0, nullptr},
};

PyObject* create(PyTypeObject* type, PyObject*, PyObject*) {
  return with_python_errors([&] {
    Ref self(PyType_GenericAlloc(type, 0));
    reinterpret_cast<MachineObject*>(self.get())->machine = new Machine;
    return self;
  });
}

void destroy(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  delete reinterpret_cast<MachineObject*>(self)->machine;
  PyObject_Free(self);
  Py_DECREF(type);
}

PyType_Slot slots[] = {
    {Py_tp_new, reinterpret_cast<void*>(create)},
    {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
    {Py_tp_methods, methods},
    {0, nullptr},
};
PyType_Spec specification = {"native_machine.Machine", sizeof(MachineObject), 0, Py_TPFLAGS_DEFAULT, slots};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "native_machine", nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr,
};

}  // namespace

PyMODINIT_FUNC PyInit_native_machine() {
  return with_python_errors([] {
    Ref module(PyModule_Create(&definition));
    if (PyModule_AddObjectRef(module, "Machine", Ref(PyType_FromSpec(&specification))) < 0) throw PythonError{};
    return module;
  });
}
