#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace hyperdo::cli {

/// One verb's command line. The verb binds its variables, and `parse` fills them. This keeps the
/// parsing library, which is slow to compile, in one source file.
class Arguments {
 public:
  /// A flag, a required positional, an option's one value, or any number of values.
  using Variable =
      std::variant<bool*, std::string*, std::optional<std::string>*, std::vector<std::string>*>;

  Arguments(std::string_view verb, std::string_view summary, std::vector<std::string> words)
      : verb_(verb), summary_(summary), words_(std::move(words)) {}

  /// `form` is as the help shows it: "MODEL" is positional, and "--joint" and "--do X=STATE" are
  /// options. In "--interval [LEVEL]", a number is optional, and empty if left out. The text is not
  /// copied.
  void add(std::string_view form, Variable variable, std::string_view help) {
    parameters_.push_back({form, variable, help});
  }

  /// Adds --json and --help, and fills the variables. Throws InputError for bad usage, and Finished
  /// after printing the help, which ends with `examples`.
  void parse(std::string_view examples);

  bool wants_json() const { return json_; }

 private:
  struct Parameter {
    std::string_view form;
    Variable variable;
    std::string_view help;

    bool is_option() const { return form.starts_with('-'); }
    std::string name() const { return std::string(form.substr(0, form.find(' '))); }
  };

  /// Returns the words that are no known option, in order.
  std::vector<std::string> take_options();
  void take_bare_option(const Parameter& parameter);
  void take_positionals(std::vector<std::string> words);
  void refuse_option(const std::string& word) const;
  std::string usage() const;
  std::string help(std::string_view examples) const;

  std::string_view verb_;
  std::string_view summary_;
  std::vector<std::string> words_;
  std::vector<Parameter> parameters_;
  bool json_ = false;
  bool help_ = false;
};

}  // namespace hyperdo::cli
