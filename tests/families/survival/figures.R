# Writes veteran.csv and figures.json, with R's packages survival and jsonlite.
#
# The data are the Veterans' Administration lung cancer trial, from Kalbfleisch and Prentice (1980),
# The Statistical Analysis of Failure Time Data, as `veteran` in Terry Therneau's package survival.
# The last four columns are made here.
library(survival)
d <- veteran[c("time", "status", "trt", "celltype", "karno", "age")]
d$celltype <- as.character(d$celltype)
row <- seq_len(nrow(d))
d$quarter <- ceiling(d$time / 91)
d$cases <- 1 + row %% 3
d$share <- 0.3 + row %% 7 / 4
d$ward <- row %% 23
write.csv(d, "veteran.csv", row.names = FALSE, quote = FALSE)

new <- data.frame(trt = 1:2, celltype = c("large", "adeno"), karno = c(80, 35), age = c(60, 71))
figures <- function(time, weights, at) {
  d$y <- d[[time]]
  d$w <- if (weights == "") rep(1, nrow(d)) else d[[weights]]
  control <- coxph.control(eps = 1e-11, toler.chol = 1e-13)
  fit <- coxph(Surv(y, status) ~ trt + celltype + karno + age, d, w, control = control, model = TRUE)
  curves <- survfit(fit, new)
  past <- summary(curves, times = at)
  groups <- survfit(Surv(y, status) ~ celltype, d, w)
  scores <- residuals(fit, "score", weighted = TRUE)
  bread <- if (is.null(fit$naive.var)) fit$var else fit$naive.var
  list(
    time = time, weights = weights, at = at,
    coefficients = coef(fit), errors = sqrt(diag(fit$var)), log_likelihoods = fit$loglik,
    clustered = sqrt(diag(update(fit, cluster = ward)$var)),
    without_celltype = update(fit, . ~ . - celltype)$loglik[2],
    concordance = concordance(fit)$concordance, zph = cox.zph(fit)$table,
    chances = cbind(c(past$surv), c(past$lower), c(past$upper)),
    medians = do.call(cbind, quantile(curves, 0.5)),
    martingale = head(residuals(fit), 12), deviance = head(residuals(fit, "deviance"), 12),
    cook = head(rowSums(scores %*% bread * scores) / 6, 12),
    group_medians = do.call(cbind, quantile(groups, 0.5)),
    group_shares = summary(groups, times = at)$surv,
    at_risk = summary(groups, times = if (time == "time") 200 else 2, extend = TRUE)$n.risk
  )
}
cases <- list(
  figures("time", "", 100), figures("quarter", "", 2),
  figures("quarter", "cases", 1), figures("quarter", "share", 2)
)
lines <- sapply(cases, jsonlite::toJSON, digits = I(10), auto_unbox = TRUE, na = "null")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), "figures.json")
