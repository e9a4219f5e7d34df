# Writes synthetic data and what MASS::rlm and pROC make of it. Run in this folder: Rscript freeze.R
set.seed(1)
n <- 45
data <- data.frame(age = round(runif(n, 50, 90)), sex = sample(c("female", "male"), n, TRUE))
values <- round(sapply(1:6, function(j) 8 + 0.02 * j * data$age + (data$sex == "male") + rt(n, j)), 3)
values[sample(n, 7), 5] <- NA
values[, 6] <- round(values[, 6])
colnames(values) <- paste0("f", 1:6)
fits <- t(apply(values, 2, function(v) coef(suppressWarnings(MASS::rlm(v ~ age + sex, data)))))
write.csv(cbind(data, values), "synthetic_rlm_input.csv", row.names = FALSE)
write.csv(fits, "synthetic_rlm_coefficients.csv", row.names = FALSE)

is_case <- rep(0:1, c(38, 32))
first <- round(rnorm(70) + 1.3 * is_case, 1)
second <- round(0.6 * first + rnorm(70))
curves <- lapply(list(first, second), function(s) pROC::roc(is_case, s, direction = "<", levels = 0:1))
limits <- sapply(curves, function(curve) as.numeric(pROC::ci.auc(curve, method = "delong")))
test <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong")
write.csv(data.frame(is_case, first, second), "synthetic_proc_input.csv", row.names = FALSE)
write.csv(
  data.frame(
    low = c(limits[1, ], test$conf.int[1]), value = c(limits[2, ], -diff(test$estimate)),
    high = c(limits[3, ], test$conf.int[2]), p_value = test$p.value, row.names = c("first", "second", "difference")
  ),
  "synthetic_proc_results.csv"
)
