# bnlearn's side of gaussian_learning.py. The arguments are a task, a table and perhaps questions.
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
task <- arguments[1]
rows <- read.csv(arguments[2], colClasses = "numeric")
questions <- strsplit(arguments[-(1:2)], " ")

if (task == "bic-g") { # Each question is an arc.
  dag <- empty.graph(names(rows))
  arcs(dag) <- do.call(rbind, questions)
  cat(sprintf("%.17g\n", score(dag, rows, type = task)))
} else if (task == "zf") { # Each question is a pair, and then what is given.
  for (asked in questions) {
    test <- ci.test(asked[1], asked[2], asked[-(1:2)], data = rows, test = task)
    cat(sprintf("%.17g\n", test$p.value))
  }
} else { # Prints the seconds, and then each arc of the learned class.
  learner <- if (task == "hc") hc else function(x) pc.stable(x, test = "zf", alpha = 0.01)
  invisible(learner(rows[1:100, 1:3])) # Loads its code.
  start <- Sys.time()
  found <- suppressWarnings(learner(rows))
  cat(as.numeric(Sys.time() - start, units = "secs"), "\n")
  arcs <- arcs(if (directed(found)) cpdag(found) else found)
  cat(paste(arcs[, 1], arcs[, 2]), sep = "\n")
}
