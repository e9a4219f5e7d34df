# Writes a synthetic cohort and what limma makes of it. Run in this folder: Rscript freeze_differential.R
library(limma)
set.seed(3)
n <- 24
is_case <- rep(c(1, 0), n / 2)
pair <- rep(seq_len(n / 2), each = 2)
facts <- data.frame(
  is_case, pair, some_pairs = ifelse(pair <= 7, pair, 100 + seq_len(n)),
  age = round(runif(n, 55, 80) + 6 * is_case), batch = sample(c("x", "y", "z"), n, TRUE)
)
values <- t(sapply(1:60, function(j) {
  level <- runif(1, 2, 12)
  noise <- rnorm(n) + rnorm(112 + n)[facts$some_pairs]
  level + (j <= 15) * is_case + 0.02 * facts$age + (facts$batch == "y") + noise * rlnorm(1, 0, 0.4) * 3 / level
}))
values <- round(values, 2)
values[sample(length(values), 100)] <- NA
rownames(values) <- paste0("f", 1:60)

tested <- function(model, fit, trend = FALSE) {
  top <- topTable(eBayes(fit, trend = trend), "is_case", Inf, sort.by = "none", confint = TRUE)
  with(top, data.frame(model, difference = logFC, ci_low = CI.L, ci_high = CI.R, t, p_value = P.Value, fdr = adj.P.Val))
}
design <- model.matrix(~ age + batch + is_case, facts)
correlation <- duplicateCorrelation(values, design, block = facts$some_pairs)$consensus.correlation
results <- rbind(
  tested("adjusted", lmFit(values, design)),
  tested("counts", lmFit(values, design), trend = TRUE),
  tested("pair", lmFit(values, model.matrix(~ factor(pair) + age + batch + is_case, facts))),
  tested("some_pairs", lmFit(values, design, block = facts$some_pairs, correlation = correlation))
)
results[-1] <- signif(results[-1], 8)
write.csv(cbind(facts, t(values)), "synthetic_limma_input.csv", row.names = FALSE)
write.csv(results, "synthetic_limma_results.csv", row.names = FALSE)
print(correlation)
