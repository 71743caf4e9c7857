# Print the reference values that the tests beside this file hold.
# Run from the project's folder: Rscript tests/engine/references.R
# It needs boot, EnvStats, NADA, sandwich and survey. Resampled values vary within the tests' tolerances.
suppressMessages({library(boot); library(EnvStats); library(NADA); library(survey)})
set.seed(1)
RESAMPLES <- as.integer(Sys.getenv("RESAMPLES", 399999))

public <- function(name) {
  paths <- file.path(c("tests/engine/data", "inputs"), paste0(name, ".csv"))
  read.csv(paths[file.exists(paths)])
}
print_row <- function(label, values) cat(sprintf("%-44s", label), signif(values, 7), "\n")

# `statistic` may return a variance too, for the bootstrap-t interval.
print_bootstrap <- function(label, data, statistic, level = 0.95) {
  drawn <- boot(data, function(d, i) statistic(if (is.data.frame(d)) d[i, ] else d[i]), RESAMPLES)
  estimate <- drawn$t0[1]
  error <- sd(drawn$t[, 1])
  influence <- empinf(drawn, type = "jack")
  types <- c("perc", "basic", if (any(influence != 0)) "bca", if (ncol(drawn$t) > 1) "stud")
  found <- boot.ci(drawn, level, types, L = influence)
  print_row(paste(label, "estimate, se, bias"), c(estimate, error, mean(drawn$t[, 1]) - estimate))
  print_row(paste(label, "normal"), estimate + c(-1, 1) * qnorm((1 + level) / 2) * error)
  for (type in names(found)[-(1:3)]) print_row(paste(label, type), found[[type]][4:5])
  invisible(drawn$t[, 1] - estimate)
}

lognormal_mean <- function(x) exp(mean(log(x)) + mean((log(x) - mean(log(x)))^2) / 2)
print_bootstrap("soil_lead lognormal_mean", public("soil_lead")[[1]], lognormal_mean)
eruptions <- public("old_faithful")[[1]]
shifts <- print_bootstrap("old_faithful mean", eruptions, mean, 0.9)
print_row("old_faithful beyond a margin of 5", mean(abs(shifts) > 5))
print_bootstrap("old_faithful median", eruptions, median, 0.9)
print_bootstrap("ten values mean", c(30, 37, 36, 43, 42, 43, 43, 46, 41, 42), mean, 0.9)
hours <- public("aircondit")[[1]]
print_bootstrap("aircondit mean", hours, function(x) c(mean(x), var(x) / length(x)))
print_bootstrap("aircondit sd", hours, sd)
print_bootstrap("aircondit median", hours, median)
print_bootstrap("city ratio_of_means", public("city"), function(d) {
  ratio <- mean(d[[2]]) / mean(d[[1]])
  c(ratio, var(d[[2]] - ratio * d[[1]]) / nrow(d) / mean(d[[1]])^2)
})
twelve <- c(1.2, 3.4, 2.2, 5.9, 4.1, 2.8, 9.7, 3.3, 1.9, 6.4, 2.5, 4.6)
print_bootstrap("twelve values mean", twelve, mean)
print_bootstrap("twelve values sd", twelve, sd)

limits <- function(fit) fit$interval$limits
for (name in c("soil_lead", "epa92_chromium", "epa09_naphthalene")) {
  x <- public(name)[[1]]
  upper <- function(fit, ...) limits(fit(x, ci = TRUE, ci.type = "upper", ...))[2]
  gamma <- function(...) upper(egamma, method = "bcmle", ci.method = "chisq.approx", ...)
  # Grice and Bain's level, read from their table as ProUCL does. EnvStats interpolates otherwise.
  n <- length(x)
  tail <- if (n > 40) 0.05 - 0.24 / n else approx(c(10, 20, 40), c(0.0267, 0.038, 0.044), n)$y
  print_row(paste(name, "upper limits"), c(
    student_t = upper(enorm), chebyshev = mean(x) + sqrt(19 * var(x) / length(x)),
    land = upper(elnormAlt), gamma = gamma(), adjusted = gamma(conf.level = 1 - tail)
  ))
  print_row(paste(name, "land"), limits(elnormAlt(x, ci = TRUE)))
  rank <- qbinom(0.025, length(x), 0.5)
  print_row(paste(name, "order_statistic"), sort(x)[c(rank, length(x) + 1 - rank)])
}

for (name in c("oahu_arsenic", "epa09_manganese", "epa09_nitrate")) {
  d <- public(name)
  # As in ProUCL, the smallest value counts as detected, but not in the standard error's correction.
  x <- d[[1]]
  censored <- d[[2]] == 0 & x > min(x)
  km <- c(mean = mean(x), se.mean = sqrt(mean((x - mean(x))^2) / length(x)))
  if (any(censored)) km <- enparCensored(x, censored, correct.se = FALSE)$parameters
  error <- km["se.mean"] * sqrt(sum(d[[2]]) / (sum(d[[2]]) - 1))
  print_row(paste(name, "mean, student_t, chebyshev"),
            km["mean"] + c(0, qt(0.95, nrow(d) - 1), sqrt(19)) * error)
  print_row(paste(name, "ros"), mean(suppressWarnings(ros(d[[1]], d[[2]] == 0))))
}

# The generated survey of test_weights.py.
i <- 0:59
plots <- data.frame(stratum = i %/% 12 %/% 2, psu = i %/% 4, w = 1 + (i * 7) %% 5 + 3 * (i %/% 24),
                    x = exp(sin(i * i) + (i %/% 4) %% 3 / 2), y = 2 + cos(3 * i))
plots$event <- as.numeric(plots$x > 2)
plots$odd <- i %% 2
for (ids in c(~1, ~psu)) {
  design <- svydesign(ids, strata = ~stratum, weights = ~w, data = plots)
  label <- function(name) paste("survey", deparse(ids), name)
  fits <- list(mean = svymean(~x, design), ratio_of_means = svyratio(~x, ~y, design),
               variance = svyvar(~x, design), slope = svyglm(x ~ y, design))
  for (name in names(fits)) {
    print_row(label(name), c(tail(as.vector(coef(fits[[name]])), 1), tail(as.vector(SE(fits[[name]])), 1)))
  }
  print_row(label("student_t"), confint(fits$mean, df = degf(design)))
  share <- svyciprop(~event, design, method = "beta")
  print_row(label("proportion"), c(share, confint(share)))
  print_row(label("median"), svyquantile(~x, design, 0.5, interval.type = "beta")$x[1:3])
  groups <- svyglm(x ~ odd, design)
  print_row(label("odd rows minus even"), c(coef(groups)[2], SE(groups)[2]))
}

# Its domains: a subgroup that several clusters lack, and that subgroup against the rest.
plots$inside <- plots$psu %% 3 != 1 & i %% 5 != 0
plots$low <- as.numeric(plots$psu %% 3 == 0)
for (ids in c(~1, ~psu)) {
  design <- svydesign(ids, strata = ~stratum, weights = ~w, data = plots)
  domain <- svymean(~x, subset(design, inside))
  print_row(paste("domain", deparse(ids)), c(coef(domain), SE(domain)))
  groups <- svyglm(x ~ low, design)
  print_row(paste("domains compared", deparse(ids)), c(coef(groups)[2], SE(groups)[2]))
}

# Bell and McCaffrey's limits for a slope, from the full matrices.
fit <- lm(stack.loss ~ Air.Flow, stackloss)
X <- model.matrix(fit)
M <- diag(nrow(X)) - X %*% solve(crossprod(X)) %*% t(X)
roots <- eigen(crossprod(M %*% diag((X %*% solve(crossprod(X)))[, 2] / sqrt(diag(M)))))$values
reach <- qt(0.975, sum(roots)^2 / sum(roots^2)) * sqrt(sandwich::vcovHC(fit, "HC2")[2, 2])
print_row("stack loss robust_t", coef(fit)[2] + c(-1, 1) * reach)

# Adjusted differences: HC2 with Bell and McCaffrey's degrees of freedom, and a survey's regression.
print_adjusted <- function(label, fit) {
  x <- model.matrix(fit)
  parts <- x %*% solve(crossprod(x))
  rest <- diag(nrow(x)) - parts %*% t(x)
  roots <- eigen(crossprod(rest %*% diag(parts[, 2] / sqrt(diag(rest)))))$values
  reach <- qt(0.975, sum(roots)^2 / sum(roots^2)) * sqrt(sandwich::vcovHC(fit, "HC2")[2, 2])
  print_row(label, coef(fit)[2] + c(0, -reach, reach))
}
trial <- transform(public("trial_generated"), treated = arm == "coaching", row = 0:79)
trial <- transform(trial, w = 1 + row %% 5 + 2 * treated, ward = row %/% 4, bed = row %% 9)
print_adjusted("trial before", lm(after ~ treated + before, trial))
print_adjusted("trial before, clinic", lm(after ~ treated + before + clinic, trial))
print_adjusted("trial before, clinic, bed", lm(after ~ treated + before + clinic + factor(bed), trial))
print_adjusted("trial counted", lm(after ~ treated + before, trial[rep(1:80, trial$w), ]))
print_adjusted("trial share", lm(I(after > 150) ~ treated + before, trial))
fit <- lm(after ~ treated + before, trial)
print_row("trial adjusted means", predict(fit, data.frame(treated = c(TRUE, FALSE), before = mean(trial$before))))
print_row("trial wards, CR2 error", sqrt(sandwich::vcovCL(fit, trial$ward, type = "HC2")[2, 2]))
for (units in c(~1, ~ward)) {
  fit <- svyglm(after ~ treated + before, svydesign(units, strata = ~clinic, weights = ~w, data = trial))
  print_row("trial survey", c(coef(fit)[2], SE(fit)[2], confint(fit)[2, ]))
}

# Totals and every answer, for test_surveys.py. A row with a count stands for that many rows.
plots$one <- 1
plots$answer <- c("Bus", "Car", "Walk")[1 + (i * i) %% 7 %% 3]
designs <- list(
  plain = svydesign(~1, weights = ~one, data = plots),
  weights = svydesign(~1, weights = ~w, data = plots),
  strata = svydesign(~1, strata = ~stratum, weights = ~one, data = plots),
  clusters = svydesign(~psu, weights = ~one, data = plots),
  all = svydesign(~psu, strata = ~stratum, weights = ~w, data = plots),
  counts = svydesign(~1, weights = ~w, data = plots[rep(1:60, 1 + i %% 3), ]),
  many = svydesign(~1, weights = ~w, data = plots[rep(1:60, 200 * (1 + i %% 3)), ])
)
for (name in names(designs)) {
  design <- designs[[name]]
  sides <- svyby(~x, ~low, design, svytotal, covmat = TRUE)
  fits <- list(svytotal(~x, design), svytotal(~x, subset(design, inside)), svycontrast(sides, c(-1, 1)))
  print_row(paste("total, domain, difference", name), sapply(fits, function(f) c(coef(f), SE(f))))
}
for (fit in list(svytotal(~one, designs$all), svytotal(~event, designs$all),
                 svymean(~answer, designs$all), svymean(~answer, subset(designs$all, inside)),
                 svytotal(~answer, designs$all))) {
  print_row(paste(names(coef(fit)), collapse = " "), c(coef(fit), SE(fit)))
}
