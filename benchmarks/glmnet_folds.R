# The five-marker lasso in each fold, for glmnet.py: Rscript glmnet_folds.R FOLDER FAMILY CORES
# Each path stops at five markers. Prints the seconds of the quickest run, on one core or on all, without start-up.
suppressMessages({library(glmnet); library(survival)})
given <- commandArgs(TRUE)
setwd(given[1])
family <- given[2]
outcome <- read.csv("outcome.csv")
x <- matrix(readBin("values.bin", "double", file.size("values.bin") / 8), nrow(outcome))
is_train <- as.matrix(read.csv("folds.csv", header = FALSE)) == 1
# glmnet refuses a time of 0, and only the order of the times counts.
y <- switch(family, cox = Surv(outcome$time + 1, outcome$is_case), gaussian = outcome[[1]], factor(outcome[[1]]))

scores <- function(fold) {
  train <- is_train[fold, ]
  fit <- suppressWarnings(glmnet(x[train, ], y[train], family, type.multinomial = "grouped", dfmax = 5, pmax = ncol(x)))
  last <- c(which(fit$df > 5), length(fit$df) + 1)[1] - 1
  if (!all(train)) matrix(predict(fit, x[!train, ], s = fit$lambda[last]), sum(!train))
}
invisible(scores(1))
seconds <- Inf
for (cores in unique(c(1, as.integer(given[3])))) for (run in 1:2) {
  taken <- system.time(found <- parallel::mclapply(seq_len(nrow(is_train)), scores, mc.cores = cores))
  seconds <- min(seconds, taken[["elapsed"]])
}
write.table(do.call(rbind, found), "scores.csv", sep = ",", row.names = FALSE, col.names = FALSE)
cat(seconds)
