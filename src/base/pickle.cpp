#include "base/pickle.h"

#include <algorithm>
#include <map>
#include <string>

#include "base/byte_reader.h"

namespace voxmill {
namespace {

// As Python's pickletools names them.
enum class Opcode : std::uint8_t {
  mark = '(',
  empty_tuple = ')',
  stop = '.',
  binfloat = 'G',
  binint = 'J',
  binint1 = 'K',
  binint2 = 'M',
  none = 'N',
  binpersid = 'Q',
  reduce = 'R',
  binunicode = 'X',
  build = 'b',
  global = 'c',
  binget = 'h',
  long_binget = 'j',
  binput = 'q',
  long_binput = 'r',
  setitem = 's',
  tuple = 't',
  setitems = 'u',
  empty_dict = '}',
  proto = 0x80,
  tuple1 = 0x85,
  tuple2 = 0x86,
  tuple3 = 0x87,
  newtrue = 0x88,
  newfalse = 0x89,
};

class Unpickler {
  using Item = Pickle::Item;
  using Kind = Item::Kind;

 public:
  Unpickler(std::string_view bytes, std::span<const std::string_view> globals, std::deque<Item>& items)
      : in_(bytes), globals_(globals), items_(items) {}

  const Item* run() {
    for (auto opcode = in_.take<Opcode>(); opcode != Opcode::stop; opcode = in_.take<Opcode>()) step(opcode);
    return top();
  }

 private:
  static void require(bool is_sound) {
    if (!is_sound) throw Error(ErrorCode::bad_model, "its pickle is damaged");
  }

  void push(Item item) { stack_.push_back(&items_.emplace_back(std::move(item))); }

  Item* top() const {
    require(!stack_.empty());
    return stack_.back();
  }

  std::vector<const Item*> pop(std::size_t count) {
    require(count <= stack_.size());
    std::vector<const Item*> popped(stack_.end() - static_cast<std::ptrdiff_t>(count), stack_.end());
    stack_.resize(stack_.size() - count);
    return popped;
  }

  std::vector<const Item*> pop_to_mark() {
    require(!marks_.empty() && marks_.back() <= stack_.size());
    const std::size_t count = stack_.size() - marks_.back();
    marks_.pop_back();
    return pop(count);
  }

  void push_parts(Kind kind, std::vector<const Item*> parts) { push({.kind = kind, .parts = std::move(parts)}); }

  void push_global() {
    const std::string_view name = in_.take(in_.left().find('\n', in_.left().find('\n') + 1));
    in_.take(1);
    if (std::ranges::find(globals_, name) == globals_.end()) {
      std::string dotted(name.substr(0, 200));
      std::ranges::replace(dotted, '\n', '.');
      throw Error(ErrorCode::bad_model, "its pickle names {}, which plain weights do not need", dotted);
    }
    push({.kind = Kind::global, .text = name});
  }

  void push_call() {
    std::vector<const Item*> parts = pop(2);
    if (parts[0]->text == "collections\nOrderedDict") return push({Kind::dictionary});
    push_parts(Kind::call, std::move(parts));
  }

  void set_items(const std::vector<const Item*>& pairs) {
    require(top()->kind == Kind::dictionary && pairs.size() % 2 == 0);
    top()->parts.insert(top()->parts.end(), pairs.begin(), pairs.end());
  }

  void recall(std::uint32_t key) {
    require(memo_.contains(key));
    stack_.push_back(memo_[key]);
  }

  void remember(std::uint32_t key) { memo_[key] = top(); }

  void step(Opcode opcode) {
    switch (opcode) {
      case Opcode::proto:
        return static_cast<void>(in_.take(1));
      case Opcode::mark:
        return marks_.push_back(stack_.size());
      case Opcode::binfloat:
        in_.take(sizeof(double));
        [[fallthrough]];
      case Opcode::none:
      case Opcode::newtrue:
      case Opcode::newfalse:
        return push({});
      case Opcode::binint:
        return push({Kind::integer, in_.take<std::int32_t>()});
      case Opcode::binint1:
        return push({Kind::integer, in_.take<std::uint8_t>()});
      case Opcode::binint2:
        return push({Kind::integer, in_.take<std::uint16_t>()});
      case Opcode::binunicode:
        return push({.kind = Kind::text, .text = in_.take(in_.take<std::uint32_t>())});
      case Opcode::global:
        return push_global();
      case Opcode::empty_tuple:
        return push({Kind::tuple});
      case Opcode::tuple1:
      case Opcode::tuple2:
      case Opcode::tuple3:
        return push_parts(Kind::tuple, pop(1 + static_cast<int>(opcode) - static_cast<int>(Opcode::tuple1)));
      case Opcode::tuple:
        return push_parts(Kind::tuple, pop_to_mark());
      case Opcode::empty_dict:
        return push({Kind::dictionary});
      case Opcode::setitem:
        return set_items(pop(2));
      case Opcode::setitems:
        return set_items(pop_to_mark());
      case Opcode::binpersid:
        return push_parts(Kind::persistent, pop(1));
      case Opcode::reduce:
        return push_call();
      case Opcode::build:  // an object's attributes, of which none is needed
        return static_cast<void>(pop(1));
      case Opcode::binput:
        return remember(in_.take<std::uint8_t>());
      case Opcode::long_binput:
        return remember(in_.take<std::uint32_t>());
      case Opcode::binget:
        return recall(in_.take<std::uint8_t>());
      case Opcode::long_binget:
        return recall(in_.take<std::uint32_t>());
      default:
        throw Error(ErrorCode::bad_model, "its pickle has the opcode {:#04x}, which plain weights do not need",
                    static_cast<int>(opcode));
    }
  }

  ByteReader in_;
  std::span<const std::string_view> globals_;
  std::deque<Item>& items_;
  std::vector<Item*> stack_;
  std::vector<std::size_t> marks_;
  std::map<std::uint32_t, Item*> memo_;
};

}  // namespace

Pickle::Pickle(std::string_view bytes, std::span<const std::string_view> globals)
    : root_(Unpickler(bytes, globals, items_).run()) {}

}  // namespace voxmill
