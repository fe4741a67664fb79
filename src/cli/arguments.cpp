#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "cli/console.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/names.hpp"

namespace hyperdo::cli {
namespace {

/// A negative number does not.
bool looks_like_option(const std::string& word) {
  return word.size() > 1 && word[0] == '-' &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

}  // namespace

void Arguments::parse(std::string_view examples) {
  add("--json", &json_, "Print JSON, at full precision");
  add("--help", &help_, "Print this help");
  for (const Parameter& parameter : parameters_) {
    if (parameter.is_option() && parameter.form.ends_with(']')) take_bare_option(parameter);
  }
  std::vector<std::string> words = take_options();
  if (help_) {
    print(help(examples));
    throw Finished{};
  }
  const auto end_of_options = std::ranges::find(words, "--");
  const auto unknown = std::find_if(words.begin(), end_of_options, looks_like_option);
  if (unknown != end_of_options) refuse_option(*unknown);
  if (end_of_options != words.end()) words.erase(end_of_options);
  take_positionals(std::move(words));
}

void Arguments::take_bare_option(const Parameter& parameter) {
  const auto end = std::ranges::find(words_, "--");
  const auto option = std::find(words_.begin(), end, parameter.name());
  if (option == end) return;
  if (option + 1 != end && option[1].find_first_not_of("0123456789.,%") == std::string::npos)
    return;
  *std::get<std::optional<std::string>*>(parameter.variable) = "";
  words_.erase(option);
}

void Arguments::refuse_option(const std::string& word) const {
  std::vector<std::string> known;
  for (const Parameter& parameter : parameters_) {
    if (parameter.is_option()) known.push_back(parameter.name());
  }
  const std::string name = word.substr(0, word.find('='));
  std::string remedy = suggestion(name, known);
  if (remedy.empty()) {
    remedy =
        fmt::format("; see 'hyperdo {} --help', or put -- before names that start with '-'", verb_);
  }
  throw InputError(fmt::format("{} has no option {}{}", verb_, name, remedy));
}

void Arguments::take_positionals(std::vector<std::string> words) {
  auto next = words.begin();
  for (const Parameter& parameter : parameters_) {
    if (parameter.is_option()) continue;
    if (auto* const* list = std::get_if<std::vector<std::string>*>(&parameter.variable)) {
      (*list)->assign(std::exchange(next, words.end()), words.end());
    } else if (next == words.end()) {
      throw InputError(fmt::format("{} is missing; usage: {}", parameter.form, usage()));
    } else {
      *std::get<std::string*>(parameter.variable) = *next++;
    }
  }
  if (next != words.end()) {
    throw InputError(fmt::format("'{}' is one argument too many; usage: {}", *next, usage()));
  }
}

std::string Arguments::usage() const {
  std::string text = fmt::format("hyperdo {}", verb_);
  for (const Parameter& parameter : parameters_) {
    if (!parameter.is_option()) text += fmt::format(" {}", parameter.form);
  }
  return text + " [options]";
}

std::string Arguments::help(std::string_view examples) const {
  std::size_t width = 0;
  for (const Parameter& parameter : parameters_) width = std::max(width, parameter.form.size());
  std::string text = fmt::format("{}.\n\nUsage: {}\n\n", summary_, usage());
  for (const Parameter& parameter : parameters_) {
    text += fmt::format("  {:<{}}  {}\n", parameter.form, width, parameter.help);
  }
  return fmt::format("{}\nExamples:{}", text, examples);
}

}  // namespace hyperdo::cli
