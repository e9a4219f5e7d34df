# Writes synthetic cohorts and what lm and metafor make of them. Run in this folder: Rscript freeze_meta.R
set.seed(2)
sizes <- c(a = 14, b = 30, c = 21, d = 40)
genes <- paste0("g", 1:8)
data <- do.call(rbind, lapply(names(sizes), function(cohort) {
  n <- sizes[[cohort]]
  is_case <- as.integer(seq_len(n) <= 0.4 * n)
  age <- round(runif(n, 55, 80) + 6 * is_case)
  batch <- sample(c("x", "y", "z"), n, TRUE)
  effects <- c(0, 0, 1, 1, -2, rnorm(3, 0.5, 1.2))
  values <- sapply(effects, function(effect) 9 + effect * is_case + 0.04 * age + (batch == "y") + rnorm(n))
  values[sample(length(values), n)] <- NA
  colnames(values) <- genes
  data.frame(cohort, is_case, age, batch, round(values * runif(1, 0.5, 3), 2))
}))
data[data$cohort == "b", "g4"] <- NA
data[data$cohort %in% c("a", "d"), "g8"] <- NA

# Cohorts a and b are not adjusted, and get metafor's own g. For c and d it standardises lm's coefficient.
effect <- function(cohort, gene) {
  own <- na.omit(data.frame(data[data$cohort == cohort, 2:4], y = data[data$cohort == cohort, gene]))
  if (nrow(own) == 0) return(NULL)
  y <- split(own$y, -own$is_case)
  if (cohort %in% c("a", "b")) {
    found <- metafor::escalc("SMD",
      m1i = mean(y[[1]]), m2i = mean(y[[2]]), sd1i = sd(y[[1]]), sd2i = sd(y[[2]]),
      n1i = length(y[[1]]), n2i = length(y[[2]])
    )
    return(data.frame(cohort, gene, g = c(found$yi), variance = found$vi))
  }
  fit <- summary(lm(y ~ age + batch + is_case, own))
  g <- metafor:::.cmicalc(fit$df[2]) * coef(fit)["is_case", 1] / fit$sigma
  data.frame(cohort, gene, g, variance = fit$cov.unscaled["is_case", "is_case"] + g^2 / (2 * nrow(own)))
}
effects <- do.call(rbind, Map(effect, rep(names(sizes), each = length(genes)), genes))

summaries <- do.call(rbind, lapply(split(effects, effects$gene), function(own) {
  fit <- metafor::rma(own$g, own$variance, method = "DL")
  without <- metafor::leave1out(fit)
  data.frame(
    n_cohorts = fit$k, effect_size = fit$b[1], se = fit$se, ci_low = fit$ci.lb, ci_high = fit$ci.ub, tau2 = fit$tau2,
    i2 = fit$I2 / 100, q = fit$QE, q_p_value = fit$QEp, p_value = fit$pval,
    loo_low = min(without$estimate), loo_high = max(without$estimate), loo_p_value = max(without$pval)
  )
}))
summaries$fdr <- p.adjust(summaries$p_value, "BH")

write.csv(data, "synthetic_meta_input.csv", row.names = FALSE)
write.csv(effects, "synthetic_meta_effects.csv", row.names = FALSE)
write.csv(summaries, "synthetic_meta_summaries.csv")
