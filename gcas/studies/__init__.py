"""Monte Carlo studies, comparisons of predictors, and the search for rare failures."""
