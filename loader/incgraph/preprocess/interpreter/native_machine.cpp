// The class of machine.py, which documents its methods, with macros and their values as small numbers.
// It mirrors each Python object that it meets, and calls back only for what it has not seen.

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

struct Raised {};  // A Python exception is set.

// An owned reference. Making one from a call that failed throws.
class Ref {
 public:
  Ref() = default;
  explicit Ref(PyObject* owned) : object_(owned) {
    if (!owned) throw Raised{};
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

template <typename Visit>
void each(PyObject* iterable, Visit visit) {
  Ref iterator(PyObject_GetIter(iterable));
  while (PyObject* item = PyIter_Next(iterator)) visit(Ref(item));
  if (PyErr_Occurred()) throw Raised{};
}

// Gives equal objects one number. None is 0.
class Numbers {
 public:
  Numbers() { of(Py_None); }
  uint32_t find(PyObject* object) const {
    PyObject* number = PyDict_GetItemWithError(numbers_, object);
    if (!number && PyErr_Occurred()) throw Raised{};
    return number ? PyLong_AsUnsignedLong(number) : 0;
  }
  uint32_t of(PyObject* object) {
    uint32_t number = find(object);
    if (number || (object == Py_None && !objects_.empty())) return number;
    if (PyDict_SetItem(numbers_, object, Ref(PyLong_FromSize_t(objects_.size()))) < 0) throw Raised{};
    objects_.push_back(object);
    return objects_.size() - 1;
  }
  PyObject* operator[](uint32_t number) const { return objects_[number]; }

 private:
  Ref numbers_{PyDict_New()};
  std::vector<PyObject*> objects_;  // The dict keeps them alive.
};

struct Segment;
struct Place {
  Ref object;
  uint32_t stop = 0;
  Segment* first = nullptr;
};
struct Batch {
  Ref object;
  std::vector<Place*> targets;
  std::string units;  // A bitset, lowest byte first.
};
struct Effect {
  Ref object;
  std::vector<std::pair<uint32_t, uint32_t>> writes;
  bool includes = false;
  Segment* next = nullptr;
  uint32_t search = 0;  // The last one, and what the lines gave on it.
  Batch* batch = nullptr;
  std::unordered_map<uint32_t, Batch*> batches;
};
// A decision tree: which macro the interpreter reads next follows from the values of those before it.
struct Choice {
  Effect* effect = nullptr;
  uint32_t name = 0, value = 0;  // The first value seen, which is mostly the only one, leads to `usual`.
  Choice* usual = nullptr;
  std::unordered_map<uint32_t, Choice*>* others = nullptr;
};
struct Segment {
  Ref object;
  Choice root;
};

class Machine {
 public:
  void begin(PyObject* search) {
    search_ = values_.of(search);
    met_.clear();
  }

  void restore(PyObject* macros) {
    state_.assign(state_.size(), 0);
    for (auto [name, value] : numbered(macros)) state_[name] = value;
  }

  Ref macros() const {
    Ref found(PyDict_New());
    for (uint32_t name = 0; name < state_.size(); ++name)
      if (state_[name] && PyDict_SetItem(found, names_[name], values_[state_[name]]) < 0) throw Raised{};
    return found;
  }

  Ref get(PyObject* name) const { return Ref::to(values_[state_[names_.find(name)]]); }

  void follow(PyObject* object, long depth, PyObject* interpret, PyObject* resolve) {
    Place* start = place(object);
    if (!state_[start->stop]) enter(start->first, depth, interpret, resolve);
  }

  void reopen(PyObject* object) { open(*place(object)); }

  void keep(size_t number) {
    for (Batch* batch : met_) {
      if (batch->units.empty()) kept_.push_back(batch);
      if (batch->units.size() <= number / 8) batch->units.resize(number / 8 + 1);
      batch->units[number / 8] |= static_cast<char>(1 << number % 8);
    }
  }

  Ref take() {
    Ref taken(PyList_New(0));
    for (Batch* batch : std::exchange(kept_, {})) {
      std::string units = std::exchange(batch->units, {});
      Ref bits(PyObject_CallMethod(reinterpret_cast<PyObject*>(&PyLong_Type), "from_bytes", "y#s", units.data(),
                                   static_cast<Py_ssize_t>(units.size()), "little"));
      if (PyList_Append(taken, Ref(PyTuple_Pack(2, batch->object.get(), bits.get()))) < 0) throw Raised{};
    }
    return taken;
  }

 private:
  void enter(Segment* segment, long depth, PyObject* interpret, PyObject* resolve) {
    if (depth > DEEPEST) {
      PyErr_SetString(PyExc_RecursionError, "includes nest too deep");
      throw Raised{};
    }
    if (++entered_ % 65536 == 0 && PyErr_CheckSignals() < 0) throw Raised{};
    while (segment) {
      Effect* effect = recall(*segment);
      if (!effect) effect = learn(*segment, depth, interpret);
      for (auto [name, value] : effect->writes) state_[name] = value;
      if (effect->includes) {
        Batch* batch = effect->search == search_ ? effect->batch : resolved(*effect, resolve);
        met_.push_back(batch);
        for (Place* target : batch->targets)
          if (!state_[target->stop]) enter(target->first, depth + 1, interpret, resolve);
      }
      segment = effect->next;
    }
  }

  Effect* recall(const Segment& segment) const {
    const Choice* choice = &segment.root;
    while (choice->usual) {
      uint32_t value = state_[choice->name];
      if (value == choice->value) {
        choice = choice->usual;
        continue;
      }
      if (!choice->others) return nullptr;
      auto other = choice->others->find(value);
      if (other == choice->others->end()) return nullptr;
      choice = other->second;
    }
    return choice->effect;
  }

  Effect* learn(Segment& from, long depth, PyObject* interpret) {
    Ref answer(PyObject_CallFunction(interpret, "Ol", from.object.get(), depth));
    PyObject *object, *reads;
    if (!PyArg_ParseTuple(answer, "OO", &object, &reads)) throw Raised{};
    Effect& effect = effects_.emplace_back();
    effect.object = Ref::to(object);
    effect.writes = numbered(attribute(object, "writes"));
    effect.includes = PyObject_IsTrue(attribute(object, "lines")) > 0;
    effect.next = segment(attribute(object, "next"));
    if (reads == Py_None) return &effect;
    Choice* choice = &from.root;
    each(reads, [&](const Ref& read) { choice = branch(*choice, name(read)); });
    return choice->effect = &effect;
  }

  Choice* branch(Choice& choice, uint32_t name) {
    if (!choice.usual && !choice.effect) choice = {nullptr, name, state_[name], &choices_.emplace_back(), nullptr};
    if (choice.name != name) {
      PyErr_SetString(PyExc_AssertionError, "the same values led the interpreter to another macro");
      throw Raised{};
    }
    if (choice.value == state_[name]) return choice.usual;
    if (!choice.others) choice.others = &tables_.emplace_back();
    Choice*& other = (*choice.others)[state_[name]];
    return other ? other : other = &choices_.emplace_back();
  }

  Batch* resolved(Effect& effect, PyObject* resolve) {
    auto known = effect.batches.find(search_);
    Batch* found = known != effect.batches.end() ? known->second : nullptr;
    if (!found) {
      Ref object(PyObject_CallOneArg(resolve, effect.object));
      found = &batches_[object];
      if (!found->object) {
        std::vector<Place*> targets;
        each(attribute(object, "targets"), [&](const Ref& target) { targets.push_back(place(target)); });
        *found = {std::move(object), std::move(targets), {}};
      }
      effect.batches[search_] = found;
    }
    effect.search = search_;
    return effect.batch = found;
  }

  Place* place(PyObject* object) {
    Place& found = places_[object];
    if (!found.object) {
      found.object = Ref::to(object);
      open(found);
    }
    return &found;
  }

  void open(Place& place) {
    place.stop = name(attribute(place.object, "stop"));
    place.first = segment(attribute(place.object, "first"));
  }

  Segment* segment(PyObject* object) {
    if (object == Py_None) return nullptr;
    Segment& found = segments_[object];
    if (!found.object) found.object = Ref::to(object);
    return &found;
  }

  uint32_t name(PyObject* object) {
    uint32_t number = names_.of(object);
    if (number >= state_.size()) state_.resize(number + 1);
    return number;
  }

  std::vector<std::pair<uint32_t, uint32_t>> numbered(PyObject* macros) {
    std::vector<std::pair<uint32_t, uint32_t>> pairs;
    PyObject *key, *value;
    for (Py_ssize_t position = 0; PyDict_Next(macros, &position, &key, &value);)
      pairs.emplace_back(name(key), values_.of(value));
    return pairs;
  }

  Numbers names_, values_;
  std::vector<uint32_t> state_{0};  // By name, the value.
  uint32_t search_ = 0, entered_ = 0;
  std::vector<Batch*> met_, kept_;
  // Neither kind of container moves what it holds.
  std::unordered_map<PyObject*, Place> places_;
  std::unordered_map<PyObject*, Segment> segments_;
  std::unordered_map<PyObject*, Batch> batches_;
  std::deque<Effect> effects_;
  std::deque<Choice> choices_;
  std::deque<std::unordered_map<uint32_t, Choice*>> tables_;
};

struct Object {
  PyObject_HEAD
  Machine* machine;
};

template <typename Work>
PyObject* guarded(Work work) {
  try {
    return work().release();
  } catch (const Raised&) {
    return nullptr;
  } catch (const std::bad_alloc&) {
    return PyErr_NoMemory();
  }
}

Machine& machine(PyObject* self) { return *reinterpret_cast<Object*>(self)->machine; }
Ref none() { return Ref::to(Py_None); }

#define METHOD(name, convention, ...)                                                       \
  {                                                                                         \
    #name, [](PyObject* self, [[maybe_unused]] PyObject* argument) -> PyObject* {           \
      return guarded([&]() -> Ref { __VA_ARGS__ });                                         \
    }, convention, nullptr                                                                  \
  }

PyMethodDef methods[] = {
    METHOD(begin, METH_O, machine(self).begin(argument); return none();),
    METHOD(restore, METH_O, machine(self).restore(argument); return none();),
    METHOD(macros, METH_NOARGS, return machine(self).macros();),
    METHOD(get, METH_O, return machine(self).get(argument);),
    METHOD(follow, METH_VARARGS,
           PyObject *place, *interpret, *resolve;
           long depth;
           if (!PyArg_ParseTuple(argument, "OlOO", &place, &depth, &interpret, &resolve)) throw Raised{};
           machine(self).follow(place, depth, interpret, resolve);
           return none();),
    METHOD(reopen, METH_O, machine(self).reopen(argument); return none();),
    METHOD(keep, METH_O,
           size_t number = PyLong_AsSize_t(argument);
           if (PyErr_Occurred()) throw Raised{};
           machine(self).keep(number);
           return none();),
    METHOD(take, METH_NOARGS, return machine(self).take();),
    {nullptr, nullptr, 0, nullptr},
};

PyObject* create(PyTypeObject* type, PyObject*, PyObject*) {
  return guarded([&] {
    Ref self(PyType_GenericAlloc(type, 0));
    reinterpret_cast<Object*>(self.get())->machine = new Machine;
    return self;
  });
}

void destroy(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  delete reinterpret_cast<Object*>(self)->machine;
  PyObject_Free(self);
  Py_DECREF(type);
}

PyType_Slot slots[] = {
    {Py_tp_new, reinterpret_cast<void*>(create)},
    {Py_tp_dealloc, reinterpret_cast<void*>(destroy)},
    {Py_tp_methods, methods},
    {0, nullptr},
};
PyType_Spec specification = {"native_machine.Machine", sizeof(Object), 0, Py_TPFLAGS_DEFAULT, slots};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "native_machine", nullptr, 0, nullptr, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit_native_machine() {
  return guarded([] {
    Ref module(PyModule_Create(&definition));
    if (PyModule_AddObjectRef(module, "Machine", Ref(PyType_FromSpec(&specification))) < 0) throw Raised{};
    return module;
  });
}
