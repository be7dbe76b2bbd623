# Times R's estimators once on a cohort. Usage: Rscript peers.R survival|binary cohort.csv
# Prints one line per measure: name, seconds, value at the last horizon.
suppressPackageStartupMessages({library(survival); library(riskRegression); library(pROC)})
arguments <- commandArgs(trailingOnly = TRUE)
d <- as.data.frame(data.table::fread(arguments[2]))
report <- function(name, work, repeats = 3) {
  times <- numeric(repeats)
  for (i in seq_len(repeats)) times[i] <- system.time(value <- work())[["elapsed"]]
  cat(name, min(times), format(tail(as.numeric(value), 1), digits = 12), "\n")
}
if (arguments[1] == "binary") {
  report("auc", function() ci.auc(roc(d$died_5y, d$risk, levels = 0:1, direction = "<"))[1], 1)
} else {
  horizons <- c(1, 3, 5)
  cut <- function(h) Surv(pmin(d$years, h), d$death & d$years <= h)
  score <- function(metric) Score(list(cbind(d$risk, d$risk, d$risk)), Hist(years, death) ~ 1, d, times = horizons,
                                  metrics = metric, se.fit = FALSE, null.model = FALSE)
  report("c_harrell", function() sapply(horizons, function(h) concordancefit(cut(h), d$risk, reverse = TRUE, std.err = FALSE)$concordance))
  report("auc", function() score("auc")$AUC$score$AUC)
  report("brier", function() score("brier")$Brier$score$Brier)
  report("oe_ratio", function() (1 - summary(survfit(Surv(years, death) ~ 1, d, se.fit = FALSE), times = horizons)$surv) / mean(d$risk))
  report("calibration_slope", function() sapply(horizons, function(h) {
    coxph.fit(matrix(log(-log1p(-d$risk))), cut(h), NULL, NULL, NULL, coxph.control(), NULL, "efron", NULL, resid = FALSE)$coefficients
  }))
}
