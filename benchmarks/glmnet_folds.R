# The lasso in each fold, for glmnet.py: Rscript glmnet_folds.R FOLDER FAMILY CORES PENALTY
# PENALTY is "five", to stop at five markers, or "cross-validated".
# Prints the seconds of the quickest run, on one core or on all, without start-up.
suppressMessages({library(glmnet); library(survival)})
given <- commandArgs(TRUE)
setwd(given[1])
family <- given[2]
outcome <- read.csv("outcome.csv")
x <- matrix(readBin("values.bin", "double", file.size("values.bin") / 8), nrow(outcome))
is_train <- as.matrix(read.csv("folds.csv", header = FALSE)) == 1
# glmnet refuses a time of 0, and only the order of the times counts.
y <- switch(family, cox = Surv(outcome$time + 1, outcome$is_case), gaussian = outcome[[1]], factor(outcome[[1]]))

five_markers <- function(fold) {
  train <- is_train[fold, ]
  fit <- suppressWarnings(glmnet(x[train, ], y[train], family, type.multinomial = "grouped", dfmax = 5, pmax = ncol(x)))
  last <- c(which(fit$df > 5), length(fit$df) + 1)[1] - 1
  if (!all(train)) matrix(predict(fit, x[!train, ], s = fit$lambda[last]), sum(!train))
}
cross_validated <- function(fold) {
  train <- is_train[fold, ]
  set.seed(fold)
  fit <- cv.glmnet(x[train, ], y[train], family = family, nfolds = 5)
  if (!all(train)) predict(fit, x[!train, ], s = "lambda.min")
}
is_quick <- given[4] == "five"
scores <- if (is_quick) five_markers else cross_validated
invisible(scores(1))
seconds <- Inf
all_cores <- as.integer(given[3])
for (cores in if (is_quick) rep(unique(c(1, all_cores)), 2) else all_cores) {
  taken <- system.time(found <- parallel::mclapply(seq_len(nrow(is_train)), scores, mc.cores = cores))
  seconds <- min(seconds, taken[["elapsed"]])
}
write.table(do.call(rbind, found), "scores.csv", sep = ",", row.names = FALSE, col.names = FALSE)
cat(seconds)
