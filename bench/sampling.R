# R's side of sampling.py. Prints a line of seconds, and each variable's share in its first state.
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
network <- read.bif(arguments[1])
seconds <- numeric(as.integer(arguments[3]))
for (i in seq_along(seconds)) {
  start <- Sys.time()
  rows <- rbn(network, as.integer(arguments[2]))
  seconds[i] <- as.numeric(Sys.time() - start, units = "secs")
}
cat(seconds, "\n")
cat(sapply(rows, function(column) mean(as.integer(column) == 1)), "\n")
