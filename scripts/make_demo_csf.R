# Write loaders/data/demo_csf.csv.gz from ad_data in the R package modeldata (1.1.0).
# From the project's root: Rscript scripts/make_demo_csf.R
cohort <- as.data.frame(modeldata::ad_data)
established <- c("tau", "p_tau", "Ab_42")
facts <- data.frame(
  sample_id = sprintf("CSF%03d", seq_len(nrow(cohort))),
  class = cohort$Class,
  age = round(1 / (1 - cohort$age), 1), # The package stores 1 - 1/age.
  sex = ifelse(cohort$male == 1, "male", "female"),
  genotype = cohort$Genotype
)
# A leading underscore makes a column an attribute, so these are never candidate markers.
facts[paste0("_", established)] <- signif(cohort[established], 7)
analytes <- setdiff(names(cohort), c(established, "Class", "age", "male", "Genotype"))
write.csv(
  cbind(facts, signif(cohort[analytes], 7)), gzfile("loaders/data/demo_csf.csv.gz"),
  row.names = FALSE, quote = FALSE
)
