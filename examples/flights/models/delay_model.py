"""One row: the coefficients of a linear model of arrival delay, fitted on January to June."""

import pandas as pd
from sklearn.linear_model import LinearRegression

FEATURES = ["dep_delay", "distance", "scheduled_hour"]


def model(dbt, session):
    flights = dbt.ref("departures").filter("scheduled_at < '2013-07-01' and arr_delay is not null").df()
    fit = LinearRegression().fit(flights[FEATURES], flights["arr_delay"])
    # Rounded, so that the predictions are the same on every machine.
    return pd.DataFrame([[fit.intercept_, *fit.coef_]], columns=["intercept", *FEATURES]).round(6)
