# R's side of gaussian_fitting.py. Prints a line of seconds, and a line of answers.
arguments <- commandArgs(trailingOnly = TRUE)
width <- as.integer(arguments[2])
values <- readBin(arguments[3], "double", file.size(arguments[3]) / 8)
rows <- as.data.frame(matrix(values, ncol = width, byrow = TRUE))
edges <- as.matrix(read.table(arguments[4])) + 1
repeats <- as.integer(arguments[5])

median_of <- function(work) {
  work()
  median(replicate(repeats, {
    start <- Sys.time()
    work()
    as.numeric(Sys.time() - start, units = "secs")
  }))
}

# The answer is each arrow's slope.
network <- function() {
  suppressMessages(library(bnlearn))
  dag <- empty.graph(names(rows))
  arcs(dag) <- matrix(names(rows)[edges], ncol = 2)
  fitted <- bn.fit(dag, rows)
  slope <- function(from, to) coef(fitted[[to]])[[from]]
  list(median_of(function() bn.fit(dag, rows)), mapply(slope, arcs(dag)[, 1], arcs(dag)[, 2]))
}

# From the rows, to a tolerance of 1e-10 and to the default. The answer is the deviance and df.
lines <- function() {
  suppressMessages(library(ggm))
  adjacent <- matrix(0, width, width, dimnames = list(names(rows), names(rows)))
  adjacent[rbind(edges, edges[, 2:1])] <- 1
  fit <- function(...) fitConGraph(adjacent, cor(rows), nrow(rows), ...)
  fitted <- fit(tol = 1e-10)
  list(c(median_of(function() fit(tol = 1e-10)), median_of(fit)), c(fitted$dev, fitted$df))
}

for (line in get(arguments[1])()) cat(sprintf("%.17g", line), "\n")
