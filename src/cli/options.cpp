// The only file that includes CLI11.
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/arguments.hpp"
#include "hyperdo/core/error.hpp"

namespace hyperdo::cli {
namespace {

void store(const CLI::Option& option, const std::string& name, Arguments::Variable variable) {
  const std::vector<std::string>& values = option.results();
  if (values.empty()) return;
  if (auto* const* flag = std::get_if<bool*>(&variable)) {
    **flag = true;
  } else if (auto* const* list = std::get_if<std::vector<std::string>*>(&variable)) {
    **list = values;
  } else if (values.size() > 1) {
    throw InputError(fmt::format("{} is given {} times; keep one", name, values.size()));
  } else {
    *std::get<std::optional<std::string>*>(variable) = values.front();
  }
}

}  // namespace

std::vector<std::string> Arguments::take_options() {
  // Positionals are left over, not declared, since CLI11 would split a name like "[0,5]" in two.
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<std::pair<const Parameter*, const CLI::Option*>> options;
  for (const Parameter& parameter : parameters_) {
    if (!parameter.is_option()) continue;
    const std::string name = parameter.name();
    CLI::Option* option =
        std::holds_alternative<bool*>(parameter.variable)
            ? app.add_flag(name == "--help" ? "-h,--help" : name)
            : app.add_option(name)->type_name(std::string(parameter.form.substr(name.size() + 1)));
    option->take_all()->disable_flag_override();
    options.emplace_back(&parameter, option);
  }
  try {
    app.parse(std::vector<std::string>(words_.rbegin(), words_.rend()));
  } catch (const CLI::ParseError& error) {
    throw InputError(fmt::format("{}; see 'hyperdo {} --help'", error.what(), verb_));
  }
  for (const auto& [parameter, option] : options) {
    store(*option, parameter->name(), parameter->variable);
  }
  return app.remaining();
}

}  // namespace hyperdo::cli
