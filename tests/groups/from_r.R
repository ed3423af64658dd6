# Writes from_r.json: R's example data, and what car and emmeans make of them.
# Run it in this folder, with car, emmeans, sandwich, MASS and jsonlite installed.
suppressMessages({library(car); library(emmeans); library(sandwich); library(MASS)})

moore <- Moore
names(moore)[1] <- "status"
pigs$percent <- paste0("p", pigs$percent)
chicks <- subset(as.data.frame(ChickWeight), Time %in% c(0, 10, 20))
chicks$Diet <- paste0("diet", chicks$Diet)
chicks$Chick <- paste0("chick", chicks$Chick)
neuralgia$Pain <- as.numeric(neuralgia$Pain == "Yes")
tables <- list(
  moore = moore, pigs = pigs, fiber = fiber, neuralgia = neuralgia, chicks = chicks,
  nutrition = transform(nutrition, age = paste0("age", age)),
  warpbreaks = warpbreaks, sprays = InsectSprays, housing = housing,
  gaps = subset(warpbreaks, !(wool == "B" & tension == "H"))[-c(2, 3, 20), ]
)
# xlreg sorts the levels, whatever their capitals.
sorted <- function(each) factor(as.character(each), sort(unique(as.character(each))))
tables <- lapply(tables, function(table) {
  table[] <- lapply(table, function(each) if (is.numeric(each)) each else sorted(each))
  table
})
tables$housing$Sat <- housing$Sat
numbers <- function(table) unname(as.matrix(as.data.frame(table)))

# Of three classes, at the mean linear predictor: 3 less the two cumulative chances.
mean_class <- function(fit, focus) {
  chances <- regrid(emmeans(fit, "cut", by = focus, mode = "linear.predictor"))
  contrast(chances, list(mean = c(-1, -1)), offset = 3)
}

case <- function(table, y, x, options, fit, focus, within = NULL, weights = NULL, vcov = NULL,
                 test = NULL, df = NULL) {
  found <- list(table = table, y = y, x = I(x), options = options, weights = weights)
  tests <- suppressMessages(
    if (!is.null(vcov)) Anova(fit, vcov. = vcov)
    else if (!is.null(test)) Anova(fit, test.statistic = test)
    else Anova(fit)
  )
  tests <- tests[rownames(tests) != "Residuals", ]
  statistic <- intersect(c("F value", "F values", "F", "LR Chisq"), names(tests))
  found$sources <- I(gsub(":", "*", rownames(tests)))
  found$tests <- numbers(tests[c("Df", statistic)])
  if (is.null(df)) found$p <- I(tests[[ncol(tests)]])
  if (!is.null(tests$`Sum Sq`)) found$squares <- I(tests$`Sum Sq`)
  arguments <- list(fit, focus, by = within, type = "response", nesting = NULL)
  arguments$vcov. <- vcov
  arguments$df <- df
  means <- suppressMessages(do.call(emmeans, arguments))
  at <- 2 + length(within)
  found$means_options <- paste0("focus=", focus, if (length(within)) paste0("; within=", within))
  shown <- if (inherits(fit, "polr")) mean_class(fit, focus) else means
  found$means <- numbers(rev(rev(summary(shown, infer = c(TRUE, FALSE)))[c(1, 2, 4, 5)]))
  pairs <- summary(pairs(means), infer = TRUE)
  found$pairs <- numbers(pairs[c(at + c(0, 1, 3, 4), ncol(pairs))])
  found[lengths(found) > 0]
}

two_way <- lm(conformity ~ fcategory * status, tables$moore)
by_diet <- lm(weight ~ Diet + Time, tables$chicks)
crossed <- "terms=fcategory, status, fcategory*status"
wools <- "terms=wool, tension, wool*tension"
cases <- with(tables, list(
  unequal_groups = case("moore", "conformity", c("fcategory", "status"), crossed, two_way, "fcategory"),
  within = case("moore", "conformity", c("fcategory", "status"), crossed, two_way, "fcategory", "status"),
  hc3 = case("moore", "conformity", c("fcategory", "status"), paste0(crossed, "; se=hc3"), two_way,
             "fcategory", vcov = hccm(two_way)),
  weights = case("moore", "conformity", c("fcategory", "status"), crossed,
                 lm(conformity ~ fcategory * status, moore, weights = fscore), "fcategory", weights = "fscore"),
  covariate = case("fiber", "strength", c("machine", "diameter"), "terms=machine, diameter, machine*diameter",
                   lm(strength ~ machine * diameter, fiber), "machine"),
  weighted_covariate = case("fiber", "strength", c("machine", "diameter"), "terms=machine, LN(diameter)",
                            lm(strength ~ machine + log(diameter), fiber, weights = diameter), "machine",
                            weights = "diameter"),
  logarithm = case("pigs", "conc", c("source", "percent"), "transform=log",
                   lm(log(conc) ~ source + percent, pigs), "percent"),
  empty_cell = case("gaps", "breaks", c("wool", "tension"), wools, lm(breaks ~ wool * tension, gaps), "tension"),
  empty_cell_within = case("gaps", "breaks", c("wool", "tension"), wools, lm(breaks ~ wool * tension, gaps),
                           "tension", "wool"),
  many_empty_cells = case("nutrition", "gain", c("age", "group", "race"),
                          "terms=age, group, race, age*group, age*race, group*race",
                          lm(gain ~ (age + group + race)^2, nutrition), "group", "race"),
  clusters = case("chicks", "weight", c("Diet", "Time", "Chick"), "cluster=Chick", by_diet, "Diet",
                  vcov = vcovCL(by_diet, chicks$Chick, type = "HC1"), df = nlevels(chicks$Chick) - 1),
  yes_or_no = case("neuralgia", "Pain", c("Treatment", "Sex", "Age"),
                   "model=logit; terms=Treatment, Sex, Age, Treatment*Sex",
                   glm(Pain ~ Treatment * Sex + Age, binomial, neuralgia, epsilon = 1e-13), "Treatment"),
  counts = case("warpbreaks", "breaks", c("wool", "tension"), paste0("model=poisson; se=classic; ", wools),
                glm(breaks ~ wool * tension, poisson, warpbreaks, epsilon = 1e-13), "tension"),
  scaled_counts = case("sprays", "count", "spray", "model=poisson; se=scaled",
                       glm(count ~ spray, quasipoisson, sprays, epsilon = 1e-13), "spray", test = "F", df = 66),
  ratings = case("housing", "Sat", c("Infl", "Type", "Cont"),
                 "order=Low, Medium, High; terms=Infl, Type, Cont, Infl*Type",
                 polr(Sat ~ Infl * Type + Cont, housing, Freq, Hess = TRUE, control = list(reltol = 1e-14)),
                 "Type", weights = "Freq")
))
# The latent scale gives differences, where xlreg gives odds ratios.
pairs <- cases$ratings$pairs
cases$ratings$pairs <- cbind(exp(pairs[, 1]), exp(pairs[, 1]) * pairs[, 2], exp(pairs[, 3:4]), pairs[, 5])

credit <- paste(
  "Moore is from carData (Moore and Krupat, 1971). fiber, neuralgia, nutrition and pigs are from emmeans,",
  "housing is from MASS (Madsen, 1976), and the others are from R's datasets. The figures are from R",
  getRversion(), "with car", packageVersion("car"), "and emmeans", packageVersion("emmeans")
)
jsonlite::write_json(list(credit = credit, tables = tables, cases = cases), "from_r.json",
                     dataframe = "columns", auto_unbox = TRUE, digits = I(11), na = "null")
