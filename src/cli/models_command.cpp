#include "cli/models_command.h"

#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/atomic_file.h"
#include "base/error.h"
#include "cli/displays.h"
#include "hub/model_cache.h"
#include "jobs/printable.h"
#include "models/known_models.h"

namespace voxmill {
namespace {

using Row = std::vector<std::string>;

void print(std::string_view line) { write_all(STDOUT_FILENO, printable(line) + "\n", "standard output"); }

// As `--model` and `models remove` take it.
std::string name_of(const CachedModel& model) {
  return model.revision.empty() ? model.name : model.name + "@" + model.revision;
}

std::string joined(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text += text.empty() ? word : "," + word;
  return text.empty() ? "-" : text;
}

std::string state_of(const CachedModel& model) {
  if (!model.is_whole) return "partial";
  return model.compiled_files.empty() ? "downloaded" : "compiled";
}

void print_table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size() - 1);
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column)
      line += fmt::format("{:{}}  ", row[column], widths[column]);
    print(line + row.back());
  }
}

void list_known(const std::vector<CachedModel>& cached) {
  std::vector<Row> rows{{"KNOWN MODEL", "LANGUAGES", "PARAMETERS", "LICENCE", "CACHED"}};
  for (const KnownModel& known : known_models()) {
    const auto is_it = [&](const CachedModel& model) { return model.is_whole && model.name == known.name; };
    rows.push_back({std::string(known.name), std::string(known.languages), std::string(known.parameters),
                    std::string(known.licence), std::ranges::any_of(cached, is_it) ? "yes" : "no"});
  }
  print_table(rows);
}

void list(const std::filesystem::path& root) {
  const std::vector<CachedModel> cached = ModelCache(root).list();
  list_known(cached);
  print("");
  std::vector<Row> rows{{"CACHED MODEL", "REFS", "STATE", "SIZE"}};
  double bytes = 0;
  for (const CachedModel& model : cached) {
    rows.push_back({name_of(model), joined(model.refs), state_of(model), size_text(static_cast<double>(model.bytes))});
    bytes += static_cast<double>(model.bytes);
  }
  if (rows.size() == 1) return print(fmt::format("no models in {}", root.native()));
  print_table(rows);
  print(fmt::format("{} in {}", size_text(bytes), root.native()));
}

void remove(const std::string& name, const std::filesystem::path& root) {
  const ModelCache cache(root);
  std::vector<CachedModel> removed;
  if (std::error_code ignored;
      is_hub_name(name) || (is_hub_name(full_model_name(name)) && !std::filesystem::exists(name, ignored))) {
    removed = cache.remove(full_model_name(name));
  }
  // A folder's relative path can have the form of a Hub name.
  if (removed.empty()) removed = cache.remove_compiled(name);
  if (removed.empty()) {
    throw Error(ErrorCode::bad_model, "{} is not in the cache at {}; see 'voxmill models list'", name, root.native());
  }
  for (const CachedModel& model : removed) {
    print(fmt::format("removed {}{} ({})", model.revision.empty() ? "the compiled files of " : "", name_of(model),
                      size_text(static_cast<double>(model.bytes))));
  }
}

}  // namespace

int run(const ModelsCommand& command, const StepObserver& observer) {
  switch (command.action) {
    case ModelsCommand::Action::list:
      list(ModelCache::default_root());
      break;
    case ModelsCommand::Action::pull:
      print(prepare_model(command.model, observer));
      break;
    case ModelsCommand::Action::remove:
      remove(command.model.model, ModelCache::default_root());
      break;
  }
  return 0;
}

}  // namespace voxmill
