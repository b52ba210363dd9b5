"""Made-up experiments and studies that the corpus asks about. Each is the same on every call."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from corpus.tables import PEOPLE, Draw


def checkout_test() -> pd.DataFrame:
    """An A/B test of a web site, with a measurement from before it."""
    d = Draw(21, 2000)
    variant, device = d.pick("A|B"), d.pick("mobile|desktop|tablet", [0.55, 0.37, 0.08])
    before, new = d.skewed(30, 0.7), variant == "B"
    converted = d.flag(0.12 + 0.04 * new + 0.05 * (device == "desktop") + before / 1000)
    shown = d.whole(5, 40)
    return pd.DataFrame(
        {
            "user_id": d.ids("U"),
            "assigned_on": d.dates("2024-09-02", "2024-09-29"),
            "variant": variant,
            "device": device,
            "country": d.pick("US|UK|Germany|Brazil", [0.45, 0.2, 0.2, 0.15]),
            "pre_revenue": before.round(2),
            "converted": converted,
            "revenue": (converted * (20 + before) * d.skewed(1, 0.3)).round(2),
            "time_on_site": (d.skewed(180, 0.6) * (1 + 0.08 * new)).round(),
            "impressions": shown,
            "clicks": d.rng.binomial(shown, 0.08 + 0.01 * new),
            "bounced": d.flag(0.4 * (1 - converted)) == 1,
        }
    )


def trial() -> pd.DataFrame:
    """A clinical trial with three arms at twelve sites."""
    d = Draw(22, 540)
    arm, site = d.pick("Placebo|Low dose|High dose"), d.whole(1, 12)
    dose = arm.map({"Placebo": 0, "Low dose": 1, "High dose": 2})
    before, weeks = d.normal(8.4, 0.8), d.whole(6, 24)
    after = 1.5 + 0.8 * before - 0.35 * dose + site.map(d.normal(0, 0.15)) + d.normal(0, 0.5)
    return pd.DataFrame(
        {
            "SubjectID": d.ids("S"),
            "Site": "Site " + site.astype(str).str.zfill(2),
            "Arm": arm,
            "Age": d.whole(35, 80),
            "Sex": d.pick("Female|Male"),
            "BMI": d.normal(31, 4).round(1),
            "BaselineHbA1c": before.round(1),
            "FinalHbA1c": d.gaps(after.round(1), 0.04),
            "WeightChange": (d.normal(0, 2.5) - 0.9 * dose).round(1),
            "Responder": d.answer(0.2 + 0.17 * dose),
            "AdverseEvents": d.rng.poisson(weeks * (0.05 + 0.02 * dose)),
            "WeeksOnDrug": weeks,
        }
    )


def wellness() -> pd.DataFrame:
    """Before and after a programme, in one row for each participant."""
    d = Draw(23, 240)
    weight, stress, attended = d.normal(86, 13), d.normal(24, 5), d.whole(1, 12)
    return pd.DataFrame(
        {
            "Participant": d.ids("P"),
            "Coach": d.pick(PEOPLE[5::47]),
            "Gender": d.pick("Female|Male"),
            "Age": d.whole(22, 68),
            "Sessions Attended": attended,
            "Weight Before (kg)": weight.round(1),
            "Weight After (kg)": (weight - 0.3 * attended + d.normal(0, 2)).round(1),
            "stress_pre": stress.round(),
            "stress_post": d.gaps((stress + d.normal(-2, 3)).round(), 0.05),
        }
    )


def crossover() -> pd.DataFrame:
    """Each subject under both conditions, in a row for each."""
    rows = pd.DataFrame(product(range(150), ["decaf", "caffeine"]), columns=["who", "condition"])
    d, who, awake = Draw(24, len(rows)), rows["who"], rows["condition"] == "caffeine"
    sleep = d.normal(7, 1)
    reaction = who.map(d.normal(380, 35)) - 14 * awake - 6 * sleep + d.normal(0, 18)
    return pd.DataFrame(
        {
            "subject": "s" + (who + 101).astype(str),
            "condition": rows["condition"],
            "sleepHours": sleep.round(1),
            "reactionTime": reaction.round(),
            "errors": d.rng.poisson(3 - 0.5 * awake),
        }
    )


def births() -> pd.DataFrame:
    """An observational study with terse names, in which `race` is a code."""
    d = Draw(25, 1200)
    age, educ, gest = d.whole(17, 43), d.whole(8, 18), d.normal(39, 1.8).round()
    smoke, ht, parity = d.flag(0.75 - 0.037 * educ), d.flag(age / 350), d.whole(0, 4)
    weight = d.normal(2900, 420) + 110 * (gest - 39) + 22 * educ + 40 * parity
    weight -= 220 * smoke + 260 * ht
    return pd.DataFrame(
        {
            "id": range(1, d.rows + 1),
            "bwt": weight.round(),
            "low": (weight < 2500).astype(int),
            "smoke": smoke,
            "age": age,
            "educ": educ,
            "race": d.pick([1, 2, 3], [0.55, 0.2, 0.25]),
            "income": d.gaps((educ * d.skewed(3200, 0.45)).round(-2), 0.05),
            "parity": parity,
            "ht": ht,
            "gest": gest,
        }
    )


def stores() -> pd.DataFrame:
    """A monthly panel. The pilot stores changed their policy in January 2024."""
    months = pd.date_range("2022-01-01", "2024-12-01", freq="MS")
    panel = pd.DataFrame(product(range(40), months), columns=["store", "month"])
    d, store, month = Draw(26, len(panel)), panel["store"], panel["month"]
    pilot, post = (store % 5 < 2).astype(int), (month >= "2024-01-01").astype(int)
    area, promo = store.map(d.skewed(900, 0.35)).round(-1), d.flag(0.25)
    season = 1 + 0.12 * np.cos(2 * np.pi * month.dt.month / 12) + 0.03 * (month.dt.year - 2022)
    footfall, price = 6 * area * season * d.skewed(1, 0.06), d.skewed(12, 0.08)
    lift = 1 + 0.07 * pilot * post + 0.05 * promo
    return pd.DataFrame(
        {
            "store_id": "ST" + (store + 101).astype(str),
            "month": month,
            "region": (store % 4).map(dict(enumerate(["North", "South", "East", "West"]))),
            "pilot": pilot,
            "post": post,
            "floor_area": area,
            "staff": (area / 70 + d.whole(0, 3)).astype(int),
            "promo": promo,
            "price": price.round(2),
            "footfall": footfall.astype(int),
            "sales": (footfall * lift * 30 * price**-0.4 * d.skewed(1, 0.05)).round(2),
        }
    )


def followup() -> pd.DataFrame:
    """Patients' follow-up, in days. `status` is 1 if censored and 2 if dead."""
    d = Draw(27, 460)
    age, stage, ecog = d.whole(39, 84), d.pick([1, 2, 3, 4]), d.whole(0, 3)
    treatment = d.pick("standard|experimental")
    risk = 0.02 * (age - 60) + 0.3 * stage + 0.25 * ecog - 0.4 * (treatment == "experimental")
    death, lost = np.ceil(d.rng.exponential(1400, d.rows) / np.exp(risk)), d.whole(120, 1500)
    return pd.DataFrame(
        {
            "patient": d.ids("P"),
            "hospital": "H" + d.whole(10, 27).astype(str),
            "time": np.minimum(death, lost).astype(int),
            "status": 1 + (death <= lost),
            "treatment": treatment,
            "age": age,
            "sex": d.pick("male|female"),
            "stage": stage,
            "ecog": ecog,
            "wt.loss": d.gaps(d.normal(9, 8).round(), 0.06),
        }
    )


def accounts() -> pd.DataFrame:
    """Accounts with the dates on which they began and, if they did, ended."""
    d = Draw(28, 1600)
    plan, called = d.pick("Starter|Team|Enterprise", [0.5, 0.35, 0.15]), d.flag(0.4)
    size = plan.map({"Starter": 3, "Team": 12, "Enterprise": 60})
    seats, start = np.ceil(size * d.skewed(1, 0.5)), d.dates("2021-01-01", "2024-11-30")
    usual = plan.map({"Starter": 450, "Team": 800, "Enterprise": 1600}) * (1 + 0.4 * called)
    end = start + pd.to_timedelta(np.ceil(d.rng.exponential(usual)), unit="D")
    return pd.DataFrame(
        {
            "Account ID": d.ids("A-"),
            "Start Date": start,
            "Cancel Date": end.where(end <= "2024-12-31"),
            "Plan": plan,
            "Billing": d.pick("Monthly|Annual", [0.7, 0.3]),
            "Industry": d.pick("Retail|Software|Healthcare|Education|Finance"),
            "Source": d.pick("Organic|Paid|Referral"),
            "Seats": seats.astype(int),
            "MRR": (seats * d.skewed(15, 0.15)).round(2),
            "Onboarding Call": called.map({0: "No", 1: "Yes"}),
        }
    )


def survey() -> pd.DataFrame:
    """A staff survey with ordered answers."""
    d = Draw(29, 850)
    mode, hours, trained = d.pick("Office|Hybrid|Remote"), d.normal(41, 5), d.flag(0.45)
    mood = d.normal(0, 1) + 0.3 * (mode != "Office") - 0.05 * (hours - 41) + 0.25 * trained

    def scale(answers: str) -> pd.Series:
        steps = answers.split("|")
        place = (mood + d.normal(len(steps) / 2, 0.6)).clip(0, len(steps) - 1).astype(int)
        return place.map(dict(enumerate(steps)))

    return pd.DataFrame(
        {
            "respondentId": d.ids("R"),
            "department": d.pick("Engineering|Sales|Support|Finance"),
            "workMode": mode,
            "ageGroup": d.pick("18-29|30-44|45-59|60+", [0.25, 0.4, 0.27, 0.08]),
            "tenureYears": d.skewed(3, 0.8).round(1),
            "weeklyHours": hours.round(),
            "commuteMinutes": d.skewed(28, 0.6).round(),
            "training": trained.map({0: "no", 1: "yes"}),
            "satisfaction": scale(
                "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied"
            ),
            "burnout": d.gaps(scale("Always|Often|Sometimes|Rarely|Never"), 0.03),
            "managerRating": scale("Poor|Fair|Good|Excellent"),
            "engagementScore": (d.normal(65, 7) + 9 * mood).clip(0, 100).round(),
            "wouldRecommend": d.answer(0.6 + 0.15 * mood),
        }
    )


STUDIES: dict[str, Callable[[], pd.DataFrame]] = {
    "checkout_test": checkout_test,
    "trial": trial,
    "wellness": wellness,
    "crossover": crossover,
    "births": births,
    "stores": stores,
    "followup": followup,
    "accounts": accounts,
    "survey": survey,
}
