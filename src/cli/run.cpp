#include "cli/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/signals.hpp"
#include "cli/verbs.hpp"
#include "hyperdo/core/error.hpp"
#include "hyperdo/core/names.hpp"

namespace hyperdo::cli {
namespace {

constexpr int kAnswered = 0;
constexpr int kBadInput = 2;
constexpr int kNoAnswer = 3;

std::string overview() {
  std::string text =
      "Causal queries on Bayesian hypergraphs, chain graphs and Bayesian networks.\n\n"
      "Usage: hyperdo VERB [arguments]\n\n";
  for (const Verb& verb : kVerbs) text += fmt::format("  {:<15} {}\n", verb.name, verb.summary);
  return text + R"(
Example:
  hyperdo query examples/kidney_stones.json success --do treatment=open

'hyperdo VERB --help' describes a verb, and 'hyperdo --version' prints the version.
Exit status: 0 answered, 2 bad usage or input, 3 no answer exists or it is past a limit.)";
}

const Verb& verb_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Verb& verb : kVerbs) {
    if (verb.name == name) return verb;
    names.emplace_back(verb.name);
  }
  throw InputError(fmt::format("there is no verb '{}'; the command starts with one of {}{}", name,
                               listed(names), suggestion(name, names)));
}

int dispatch(std::vector<std::string> words) {
  if (words.empty()) {
    print_to_error(overview());
    return kBadInput;
  }
  if (words[0] == "help" || words[0] == "--help" || words[0] == "-h") {
    words.erase(words.begin());
    if (words.empty()) {
      print(overview());
      return kAnswered;
    }
    words.emplace_back("--help");
  }
  if (words[0] == "--version") {
    print("hyperdo " HYPERDO_VERSION);
    return kAnswered;
  }
  const Verb& verb = verb_named(words[0]);
  Arguments arguments(verb.name, verb.summary, {words.begin() + 1, words.end()});
  verb.run(arguments);
  return kAnswered;
}

int fail(int status, std::string_view message) {
  report("error", message);
  return status;
}

}  // namespace

int run(int argc, const char* const* argv) {
  const SignalHandlers handlers;
  try {
    return dispatch({argv + std::min(argc, 1), argv + argc});
  } catch (const Finished&) {
    return kAnswered;
  } catch (const NoAnswerError& error) {
    return fail(kNoAnswer, error.what());
  } catch (const LimitError& error) {
    return fail(kNoAnswer, error.what());
  } catch (const Error& error) {
    return fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return fail(kNoAnswer, "out of memory; free some, or ask a smaller question");
  } catch (const std::exception& error) {
    return fail(kNoAnswer, error.what());
  }
}

}  // namespace hyperdo::cli
