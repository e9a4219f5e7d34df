# The five-marker lasso in each fold, for outcome_peers.py: Rscript glmnet_folds.R FOLDER FAMILY
# Prints the processor seconds of glmnet's default path, and of one that stops at five markers.
suppressMessages({library(glmnet); library(survival)})
given <- commandArgs(TRUE)
setwd(given[1])
family <- given[2]
outcome <- read.csv("outcome.csv")
n <- nrow(outcome)
x <- matrix(readBin("values.bin", "double", file.size("values.bin") / 8), n, byrow = TRUE)
is_train <- as.matrix(read.csv("folds.csv", header = FALSE)) == 1
# glmnet refuses a time of 0, and only the order of the times counts.
y <- switch(family, cox = Surv(outcome$time + 1, outcome$is_case), gaussian = outcome[[1]], factor(outcome[[1]]))

scores <- function(...) lapply(seq_len(nrow(is_train)), function(fold) {
  train <- is_train[fold, ]
  fit <- suppressWarnings(glmnet(x[train, ], y[train], family, type.multinomial = "grouped", ...))
  last <- c(which(fit$df > 5), length(fit$df) + 1)[1] - 1
  matrix(predict(fit, x[!train, ], s = fit$lambda[last]), sum(!train))
})
invisible(glmnet(x[, 1:2], y, family))
stopped <- system.time(found <- scores(dfmax = 5, pmax = ncol(x)))[["user.self"]]
is_train <- is_train[1, , drop = FALSE]
whole <- system.time(scores())[["user.self"]] * length(found)
write.table(do.call(rbind, found), "scores.csv", sep = ",", row.names = FALSE, col.names = FALSE)
cat(whole, stopped)
