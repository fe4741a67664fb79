# R's side of fitting.py. Prints a line of seconds, and a line of answers.
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[2], colClasses = "integer", check.names = FALSE)
scopes <- strsplit(readLines(arguments[3]), ",")
repeats <- as.integer(arguments[4])

seconds <- function(work) {
  start <- Sys.time()
  force(work)
  as.numeric(Sys.time() - start, units = "secs")
}

# A scope is a variable's parents and then itself. The answer is every table, row-major.
network <- function() {
  suppressMessages(library(bnlearn))
  data <- as.data.frame(lapply(rows, factor), check.names = FALSE)
  dag <- empty.graph(names(data))
  arcs(dag) <- do.call(rbind, lapply(Filter(function(s) length(s) > 1, scopes),
                                     function(s) cbind(head(s, -1), tail(s, 1))))
  fitted <- bn.fit(dag, data)
  table_of <- function(scope) {
    table <- fitted[[tail(scope, 1)]]$prob
    as.vector(if (length(scope) > 1) aperm(table, rev(scope)) else table)
  }
  list(replicate(repeats, seconds(bn.fit(dag, data))), unlist(lapply(scopes, table_of)))
}

# A scope is a margin to fit. The answer is the fitted joint distribution, row-major.
resamples <- function() {
  set.seed(1)
  fit <- function(counts) {
    loglin(counts, scopes, fit = TRUE, eps = 1e-6, iter = 10000, print = FALSE)$fit
  }
  taken <- seconds({
    counts <- table(rows)
    fitted <- fit(counts)
    drawn <- counts
    for (i in seq_len(repeats)) {
      drawn[] <- rmultinom(1, sum(counts), counts)
      fit(drawn)
    }
  })
  list(taken, as.vector(aperm(fitted)) / sum(counts))
}

for (line in get(arguments[1])()) cat(sprintf("%.17g", replace(line, is.na(line), NaN)), "\n")
