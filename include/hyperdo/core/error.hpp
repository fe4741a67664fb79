#pragma once

#include <stdexcept>

namespace hyperdo {

/// The base of all errors. A message says what is wrong, where, and what to do about it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A file, a model or an argument is wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The question is well formed but has no answer, as when the evidence is impossible.
class NoAnswerError : public Error {
 public:
  using Error::Error;
};

/// The work would pass a limit of memory or size, and was refused.
class LimitError : public Error {
 public:
  using Error::Error;
};

}  // namespace hyperdo
