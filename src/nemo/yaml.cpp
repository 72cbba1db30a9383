#include "nemo/yaml.h"

#include <yaml.h>

#include <string>

#include "base/error.h"
#include "base/json_text.h"

namespace voxmill::nemo {
namespace {

class YamlReader {
 public:
  YamlReader(std::string_view text, std::string_view name) : name_(name) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  nlohmann::json document() {
    next();
    if (next() != YAML_DOCUMENT_START_EVENT) refuse("it is empty");
    next();
    return value(0);
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw Error(ErrorCode::bad_model, "{} cannot be read at line {}: {}", name_, parser_.mark.line + 1, cause);
  }

  yaml_event_type_t next() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) refuse(parser_.problem != nullptr ? parser_.problem : "no memory");
    return event_.type;
  }

  std::string scalar() const {
    // An alias could make a short text a very large value.
    if (event_.type != YAML_SCALAR_EVENT) refuse("it has an alias, or a key that is no text");
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  nlohmann::json value(int depth) {
    if (depth > kMaxModelJsonDepth) refuse("it is nested too deeply");
    if (event_.type == YAML_SEQUENCE_START_EVENT) {
      nlohmann::json list = nlohmann::json::array();
      while (next() != YAML_SEQUENCE_END_EVENT) list.push_back(value(depth + 1));
      return list;
    }
    if (event_.type == YAML_MAPPING_START_EVENT) {
      nlohmann::json object = nlohmann::json::object();
      while (next() != YAML_MAPPING_END_EVENT) {
        const std::string key = scalar();
        next();
        object[key] = value(depth + 1);
      }
      return object;
    }
    // Numbers, null, true and false are saved as JSON spells them.
    const std::string text = scalar();
    const bool is_literal = event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && nlohmann::json::accept(text);
    return is_literal ? nlohmann::json::parse(text) : nlohmann::json(text);
  }

  std::string_view name_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace

nlohmann::json parse_yaml(std::string_view text, std::string_view name) { return YamlReader(text, name).document(); }

}  // namespace voxmill::nemo
