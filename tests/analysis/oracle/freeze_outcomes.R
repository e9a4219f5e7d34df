# Writes synthetic_outcomes_input.csv and synthetic_outcomes_results.json beside itself:
#     cd tests/analysis/oracle && Rscript freeze_outcomes.R
suppressMessages({library(glmnet); library(survival); library(jsonlite)})
set.seed(1)
n <- 80
age <- round(rnorm(n, 70, 8))
site <- rep(c("a", "b"), n / 2)
x <- round(matrix(rnorm(n * 12), n) + 0.4 * rnorm(n) + 0.03 * (age - 70) + 0.5 * (site == "b"), 2)
colnames(x) <- paste0("x", 1:12)
risk <- x[, 1] - 0.8 * x[, 2] + 0.5 * x[, 3] + 0.04 * (age - 70)
due <- ceiling(6 * rexp(n, exp(0.8 * risk)))
seen <- sample(3:20, n, replace = TRUE)
d <- data.frame(
  x, age, site,
  case = as.integer(risk + rlogis(n) > 0.3),
  number = round(20 + 3 * risk + rnorm(n, sd = 3), 1),
  class = c("p", "q", "r")[max.col(cbind(risk, 1.5 * x[, 4], 0) + matrix(rnorm(3 * n), n), "first")],
  time = pmin(due, seen),
  event = as.integer(due <= seen)
)
write.csv(d, "synthetic_outcomes_input.csv", row.names = FALSE, quote = FALSE)

# x12 is forced. glmnet scales the penalty factors to sum to the number of columns, so its lambda is ours times 11/14.
terms <- cbind(x, age = age - mean(age), site = (site == "b") - 0.5)
factors <- c(rep(1, 11), 0, 0, 0)
outcomes <- list(binomial = d$case, gaussian = d$number, multinomial = d$class, cox = Surv(d$time, d$event))
as_matrix <- function(found) if (is.list(found)) sapply(found, as.matrix) else as.matrix(found)
penalised <- list()
for (family in names(outcomes)) for (alpha in c(1, 0.5)) {
  unit <- if (family == "gaussian") sqrt(mean((d$number - mean(d$number))^2)) else 1
  fit <- glmnet(terms, outcomes[[family]], family, alpha = alpha, lambda = 0.06 * unit * 11 / 14,
                penalty.factor = factors, type.multinomial = "grouped", thresh = 1e-14)
  scores <- predict(fit, cbind(x, 0, 0))
  path <- glmnet(x, outcomes[[family]], family, alpha = alpha, type.multinomial = "grouped", thresh = 1e-14)
  last <- which(path$df > 3)[1] - 1
  kept <- which(rowSums(abs(as_matrix(coef(path, s = path$lambda[last])))) > 0) - (family != "cox")
  penalised[[paste(family, alpha)]] <- list(
    scores = matrix(scores, n), penalty_of_three = path$lambda[last] / unit, three = I(unname(kept[kept > 0]) - 1)
  )
}

each <- function(fit) t(sapply(1:12, function(j) fit(replace(x[, j], if (j == 5) 1:7, NA))))
concordant <- concordance(Surv(time, event) ~ round(x1), d, reverse = TRUE)
by_score <- coxph(Surv(time, event) ~ scale(x1), d)
curve <- summary(survfit(Surv(time, event) ~ 1, d, conf.type = "log-log"))
full <- coxph(Surv(time, event) ~ x1 + x2 + age, d)
by_5 <- rttright(Surv(time, event) ~ 1, d, times = 5 + 1e-6)
thirds <- cut(d$x1, c(-Inf, -0.5, 0.5, Inf))
by_third <- survfit(Surv(time, event) ~ thirds, d, conf.type = "log-log")
steps <- summary(by_third, censored = TRUE)
at_5 <- summary(by_third, times = 5)
linear <- lm(number ~ x1 + x2 + age, d)
agreement <- cor.test(fitted(linear), d$number)
odds <- cbind(p = d$x1, q = d$x4, r = 0)
against_the_rest <- t(sapply(colnames(odds), function(name) {
  score <- odds[, name] - log(rowSums(exp(odds[, colnames(odds) != name])))
  curve <- pROC::roc(d$class == name, score, direction = "<", levels = c(FALSE, TRUE))
  c(as.numeric(pROC::ci.auc(curve, method = "delong")), sqrt(pROC::var(curve, method = "delong")))
}))
write_json(list(
  penalised = penalised,
  cox_each = each(function(m) summary(coxph(Surv(time, event) ~ m + age, d))$coefficients["m", c(1, 3, 5)]),
  lm_each = each(function(m) summary(lm(m ~ number + age, d))$coefficients["number", c(1, 2, 4)]),
  cox = unname(coef(full)),
  risk_by_5 = 1 - as.vector(summary(survfit(full, d, ctype = 1), times = 5)$surv),
  lm = unname(fitted(lm(number ~ x1 + x2 + age, d))),
  concordance = c(concordant$concordance, sqrt(concordant$var)),
  hazard_ratio = unname(summary(by_score)$conf.int[1, c(1, 3, 4)]),
  kaplan_meier = cbind(curve$time, curve$surv, curve$n.risk, curve$lower, curve$upper),
  auc_by_5 = concordance(as.integer(time <= 5) ~ x1, d, weights = by_5, subset = by_5 > 0 & (event | time > 5))$concordance,
  risk_groups = cbind(as.integer(steps$strata), steps$time, steps$surv, steps$n.risk),
  calibration = 1 - cbind(at_5$surv, at_5$upper, at_5$lower),
  lm_metrics = c(summary(linear)$r.squared, mean(abs(residuals(linear)))),
  correlation = unname(c(agreement$estimate, agreement$conf.int)),
  against_the_rest = unname(against_the_rest)
), "synthetic_outcomes_results.json", digits = 7, auto_unbox = TRUE)
