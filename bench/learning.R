# bnlearn's side of learning.py. Prints the seconds, and then each arc of the learned class.
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(arguments[2], colClasses = "factor", check.names = FALSE)
invisible(suppressWarnings(get(arguments[1])(rows[1:100, 1:3]))) # Loads its code.
start <- Sys.time()
found <- suppressWarnings(get(arguments[1])(rows))
cat(as.numeric(Sys.time() - start, units = "secs"), "\n")
arcs <- arcs(if (directed(found)) cpdag(found) else found)
cat(paste(arcs[, 1], arcs[, 2]), sep = "\n")
