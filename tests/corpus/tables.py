"""The made-up tables that the corpus asks about. Each is the same on every call."""

from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

FIRST = "Ana Ben Chloe Dev Elena Femi Grace Hugo Ines Jon Kira Liam Mei Noor Omar Priya Rosa Sam"
LAST = "Adams Baker Chen Diaz Evans Fischer Garcia Haddad Ito Jones Khan Lopez Novak Okafor Patel"
PEOPLE = [" ".join(name) for name in product(FIRST.split(), LAST.split())]


class Draw:
    """Random columns of one length."""

    def __init__(self, seed: int, rows: int) -> None:
        self.rng, self.rows = np.random.default_rng(seed), rows

    def ids(self, prefix: str) -> list[str]:
        return [f"{prefix}{10001 + row}" for row in range(self.rows)]

    def pick(self, labels: str | list, weights: list[float] | None = None) -> pd.Series:
        labels = labels.split("|") if isinstance(labels, str) else labels
        return pd.Series(self.rng.choice(labels, self.rows, p=weights))

    def whole(self, low: int, high: int) -> pd.Series:
        return pd.Series(self.rng.integers(low, high + 1, self.rows))

    def normal(self, mean: float, spread: float) -> pd.Series:
        return pd.Series(self.rng.normal(mean, spread, self.rows))

    def skewed(self, median: float, spread: float) -> pd.Series:
        return median * np.exp(self.normal(0, spread))

    def flag(self, chance: float | pd.Series) -> pd.Series:
        return pd.Series(self.rng.random(self.rows) < chance).astype(int)

    def answer(self, chance: float | pd.Series, no: str = "No", yes: str = "Yes") -> pd.Series:
        return self.flag(chance).map({0: no, 1: yes})

    def dates(self, first: str, last: str, step: str = "D") -> pd.Series:
        moments = pd.date_range(first, last, freq=step)
        return pd.Series(moments[np.sort(self.whole(0, len(moments) - 1))])

    def gaps(self, column: pd.Series, share: float) -> pd.Series:
        return column.mask(self.flag(share) == 1)


def orders() -> pd.DataFrame:
    d = Draw(1, 3000)
    prices = {"Laptop": 900, "Monitor": 240, "Headphones": 80, "Desk": 380, "Chair": 160}
    prices |= {"Bookcase": 120, "Paper": 7, "Stapler": 12, "Binder": 5}
    kinds = np.repeat(["Electronics", "Furniture", "Stationery"], 3).tolist()
    item, units, date = d.pick(list(prices)), d.whole(1, 8), d.dates("2022-01-01", "2024-12-31")
    price = (item.map(prices) * d.skewed(1, 0.08)).round(2)
    discount = d.pick([0, 0.05, 0.1, 0.2, 0.3], [0.5, 0.15, 0.15, 0.1, 0.1])
    status = d.pick("delivered|cancelled|pending", [0.87, 0.08, 0.05])
    shipped = date + pd.to_timedelta(d.whole(1, 9), unit="D")
    return pd.DataFrame(
        {
            "order_id": d.ids("O"),
            "order_date": date,
            "ship_date": shipped.where(status == "delivered"),
            "customer_name": d.pick(PEOPLE),
            "region": d.pick("North|South|East|West", [0.35, 0.3, 0.2, 0.15]),
            "channel": d.pick("online|store|phone", [0.55, 0.35, 0.1]),
            "category": item.map(dict(zip(prices, kinds, strict=True))),
            "product": item,
            "units": units,
            "unit_price": price,
            "discount": discount,
            "revenue": (units * price * (1 - discount)).round(2),
            "cost": (units * price * d.skewed(0.6, 0.1)).round(2),
            "status": status,
            "returned": d.answer((0.05 + discount / 2) * (status == "delivered"), "no", "yes"),
        }
    )


def subscriptions() -> pd.DataFrame:
    d = Draw(2, 2400)
    plan, calls = d.pick("Basic|Standard|Premium", [0.45, 0.35, 0.2]), d.whole(0, 7)
    signup = d.dates("2021-01-01", "2024-11-30")
    tenure = (pd.Timestamp("2024-12-31") - signup).dt.days // 30
    charge = plan.map({"Basic": 20, "Standard": 45, "Premium": 85}) * d.skewed(1, 0.15)
    return pd.DataFrame(
        {
            "CustomerID": d.ids("C"),
            "SignupDate": signup,
            "Plan": plan,
            "Country": d.pick("Germany|France|Spain|UK|Canada"),
            "PaymentMethod": d.pick("Credit card|PayPal|Bank transfer"),
            "Age": d.gaps(d.whole(18, 79), 0.06),
            "TenureMonths": tenure,
            "MonthlyCharges": charge.round(2),
            "TotalCharges": (charge * tenure).round(2),
            "SupportCalls": calls,
            "AutoPay": d.answer(0.6),
            "Churned": d.answer(0.2 + 0.05 * calls - 0.004 * tenure),
        }
    )


def employees() -> pd.DataFrame:
    d = Draw(3, 900)
    level, score = d.pick("Junior|Mid|Senior|Lead", [0.3, 0.35, 0.25, 0.1]), d.whole(1, 5)
    pay = level.map({"Junior": 48e3, "Mid": 68e3, "Senior": 95e3, "Lead": 125e3})
    pay *= d.skewed(1, 0.14)
    return pd.DataFrame(
        {
            "Employee ID": d.ids("E"),
            "Department": d.pick("Engineering|Sales|Marketing|Finance|HR|Operations"),
            "Job Level": level,
            "Office": d.pick("London|Berlin|New York|Singapore"),
            "Manager": d.pick(PEOPLE[::7]),
            "Gender": d.pick("Female|Male"),
            "Age": d.whole(21, 64),
            "Hire Date": d.dates("2014-01-01", "2024-12-31"),
            "Annual Salary": pay.round(-2),
            "Bonus": (pay * score * d.skewed(0.02, 0.3)).round(),
            "Performance Score": d.gaps(score, 0.08),
            "Remote": d.answer(0.3),
            "Left Company": d.flag(0.36 - 0.06 * score),
        }
    )


def visits() -> pd.DataFrame:
    d = Draw(4, 2000)
    patient = d.whole(0, 699)
    age, nights = patient.map(d.whole(18, 92)), d.skewed(4, 0.6).round()
    admitted = d.dates("2023-01-01", "2024-12-31")
    return pd.DataFrame(
        {
            "visit_id": d.ids("V"),
            "patient_id": "P" + (patient + 1000).astype(str),
            "admitted_on": admitted,
            "discharged_on": admitted + pd.to_timedelta(nights, unit="D"),
            "ward": d.pick("Cardiology|General|Oncology|ICU|Orthopedics"),
            "diagnosis": d.pick("pneumonia|heart failure|diabetes|fracture|sepsis|stroke"),
            "insurer": d.pick("Medicare|Medicaid|Private|Self-pay"),
            "age": age,
            "sex": patient.map(d.pick("F|M")),
            "smoker": patient.map(d.answer(0.22, "no", "yes")),
            "bmi": d.gaps(patient.map(d.normal(27, 4.5)).round(1), 0.12),
            "systolic_bp_mmhg": (d.normal(108, 13) + 0.4 * age).round(),
            "total": ((nights + 1) * d.skewed(1500, 0.4)).round(2),
            "readmitted": d.flag(age / 300),
        }
    )


def flights() -> pd.DataFrame:
    d = Draw(5, 2800)
    airports = ["JFK", "LAX", "ORD", "ATL", "DEN", "SEA"]
    start = d.whole(0, 5)
    end = (start + d.whole(1, 5)) % 6
    leaves, seats = d.dates("2024-01-01", "2024-12-31 23:55", "5min"), d.pick([120, 150, 180, 220])
    distance, cancelled = 500 + 650 * (start - end).abs() + 37 * (start + end), d.flag(0.04)
    delay = (d.skewed(14, 0.9) - 18 + 0.6 * leaves.dt.hour).round()
    return pd.DataFrame(
        {
            "flight_no": "F" + d.whole(100, 420).astype(str),
            "departure_time": leaves,
            "airline": d.pick("Delta|United|Southwest|JetBlue|Alaska"),
            "origin": start.map(dict(enumerate(airports))),
            "destination": end.map(dict(enumerate(airports))),
            "distance_km": distance,
            "seats": seats,
            "passengers": seats * d.whole(55, 100) // 100 * (1 - cancelled),
            "fare_usd": ((70 + 0.08 * distance) * d.skewed(1, 0.25)).round(2),
            "delay_min": delay.mask(cancelled == 1),
            "cancelled": cancelled,
        }
    )


def houses() -> pd.DataFrame:
    d = Draw(6, 1400)
    places = {"Riverside": 260, "Old Town": 310, "Hillcrest": 350, "Lakeview": 290, "Elmwood": 190}
    place, beds, year = d.pick(list(places)), d.whole(1, 6), d.whole(2016, 2024)
    area = ((500 + 380 * beds) * d.skewed(1, 0.18)).round()
    asked = area * place.map(places) * 1.04 ** (year - 2020) * d.skewed(1, 0.1)
    return pd.DataFrame(
        {
            "ParcelId": d.ids("H"),
            "Neighborhood": place,
            "PropertyType": d.pick("Detached|Townhouse|Condo", [0.5, 0.25, 0.25]),
            "YearSold": year,
            "Bedrooms": beds,
            "Bathrooms": beds // 2 + d.whole(1, 2),
            "LivingAreaSqFt": area,
            "LotAcres": d.gaps(d.skewed(0.25, 0.7).round(2), 0.15),
            "HasGarage": d.answer(0.65, "N", "Y"),
            "Agent": d.pick(PEOPLE[:220]),
            "ListPrice": asked.round(-3),
            "SalePrice": (asked * d.normal(0.98, 0.04)).round(-2),
            "DaysOnMarket": d.skewed(32, 0.7).round(),
        }
    )


def tickets() -> pd.DataFrame:
    d = Draw(7, 2600)
    priority = d.pick("Low|Medium|High|Urgent", [0.3, 0.4, 0.2, 0.1])
    status = d.pick("Closed|Open|On Hold", [0.82, 0.12, 0.06])
    usual = priority.map({"Low": 40, "Medium": 22, "High": 10, "Urgent": 4})
    hours, replies = usual * d.skewed(1, 0.8), d.whole(1, 14)
    subjects = "Cannot log in|Refund request|Password reset|Invoice is wrong|Where is my refund?"
    trades = "Labs|Foods|Media|Logistics|Health|Motors|Legal|Energy|Travel|Tools|Homes|Books|Farms"
    return pd.DataFrame(
        {
            "Ticket ID": d.ids("T-"),
            "Created At": d.dates("2023-07-01", "2024-12-31 23:59", "min"),
            "Company": d.pick(LAST.split()) + " " + d.pick(trades),
            "Assignee": d.pick(PEOPLE[::13]),
            "Team": d.pick("Frontline|Billing|Technical"),
            "Category": d.pick("Billing|Bug|Account|Feature Request"),
            "Priority": priority,
            "Channel": d.pick("Email|Chat|Phone"),
            "Subject": d.pick(f"{subjects}|Export times out|Add dark mode"),
            "Status": status,
            "Resolution Time (hrs)": hours.round(1).where(status == "Closed"),
            "Replies": replies,
            "CSAT": d.gaps((d.normal(4.4, 0.9) - hours / 50).round().clip(1, 5), 0.3),
            "Escalated": d.answer(0.02 * replies + 0.2 * (priority == "Urgent")),
        }
    )


def campaigns() -> pd.DataFrame:
    d = Draw(8, 1500)
    channel, spend = d.pick("Search|Social|Email|Display|Video"), d.skewed(400, 0.7)
    views = spend * d.skewed(90, 0.3)
    appeal = {"Search": 0.04, "Social": 0.015, "Email": 0.03, "Display": 0.005, "Video": 0.01}
    clicks = views * channel.map(appeal) * d.skewed(1, 0.25)
    sold = (clicks * d.skewed(0.03, 0.4)).round()
    return pd.DataFrame(
        {
            "date": d.dates("2023-01-01", "2024-12-31"),
            "campaign": d.pick("Evergreen|Brand Lift|Retargeting|Loyalty|Clearance|Big Launch"),
            "channel": channel,
            "market": d.pick("US|UK|DE|JP"),
            "spend": spend.round(2),
            "impressions": views.astype(int),
            "clicks": clicks.astype(int),
            "conversions": sold.astype(int),
            "revenue": (sold * d.skewed(60, 0.2)).round(2),
            "forecast": d.gaps((clicks * d.skewed(1.9, 0.2)).round(), 0.04),
            "target": (spend * 3).round(-1),
        }
    )


def energy() -> pd.DataFrame:
    d = Draw(9, 2200)
    meter, day = d.whole(1, 24), d.dates("2022-01-01", "2024-12-31")
    summer = -np.cos(2 * np.pi * (day.dt.day_of_year - 15) / 365)
    heat, people = d.normal(12, 3) + 10 * summer, d.whole(0, 120)
    tariff = meter.map(d.pick("Fixed|Variable|Green"))
    rate = tariff.map({"Fixed": 0.24, "Variable": 0.21, "Green": 0.28}) * d.skewed(1, 0.06)
    usage = (150 + 2 * people + 9 * (heat - 18).abs()) * d.skewed(1, 0.2)
    return pd.DataFrame(
        {
            "Meter": "M" + (meter + 100).astype(str),
            "Reading Date": day,
            "Site": (meter % 4).map(dict(enumerate(["Warehouse", "Head Office", "Plant", "Lab"]))),
            "Tariff": tariff,
            "Usage (kWh)": usage.round(1),
            "Solar (kWh)": ((45 + 35 * summer) * d.skewed(1, 0.3)).round(1),
            "Temperature (°C)": heat.round(1),
            "Humidity (%)": d.gaps(d.normal(62, 12).clip(15, 100).round(), 0.07),
            "Occupancy": people,
            "Rate": rate.round(3),
            "Fault": d.flag(0.03 + 0.15 * (usage > 500)),
        }
    )


def students() -> pd.DataFrame:
    d = Draw(10, 600)
    hours, absent, tutored = d.skewed(7, 0.5).round(1), d.whole(0, 18), d.flag(0.3)
    midterm = (d.normal(56, 11) + hours - 0.5 * absent).clip(0, 100).round()
    final = (0.8 * midterm + d.normal(12, 7) + 4 * tutored).clip(0, 100).round()
    return pd.DataFrame(
        {
            "studentId": d.ids("S"),
            "school": d.pick("Oakfield|St Mary's|Westbrook|Kingsley"),
            "subject": d.pick("Math|English|Biology|History"),
            "teacher": d.pick(PEOPLE[3::17]),
            "gender": d.pick("female|male"),
            "parentEducation": d.gaps(d.pick("high school|college|postgraduate"), 0.1),
            "studyHours": hours,
            "absenceCount": absent,
            "tutoring": tutored.map({0: "no", 1: "yes"}),
            "credits": d.pick([2, 3, 5]),
            "midtermScore": midterm,
            "finalScore": final,
            "passed": (final >= 50).astype(int),
        }
    )


def invoice_lines() -> pd.DataFrame:
    d = Draw(11, 2500)
    prices = {"WHITE METAL LANTERN": 3.4, "RED RETRO MUG": 1.65, "JUMBO STORAGE BAG": 2.1}
    prices |= {"PARTY BUNTING": 4.95, "GLASS CAKE STAND": 12.75, "VINTAGE ALARM CLOCK": 8.5}
    prices |= {"SCENTED CANDLE": 1.25, "WOODEN PICTURE FRAME": 2.95, "CHRISTMAS GIFT WRAP": 0.42}
    prices |= {"CERAMIC TEAPOT": 9.95, "WICKER PICNIC BASKET": 24.0, "SPOTTY LUNCH BOX": 1.95}
    invoice = d.flag(0.25).cumsum()
    days = d.dates("2022-01-01", "2023-12-31").sample(invoice.max() + 1, random_state=11)
    issued = days + pd.to_timedelta(d.whole(8 * 60, 19 * 60)[days.index], unit="min")
    customer, item = invoice.map(d.whole(0, 179)), d.pick(list(prices))
    homes = d.pick("United Kingdom|Germany|France|Spain|Netherlands", [0.5, 0.2, 0.15, 0.08, 0.07])
    quantity = np.ceil(d.skewed(6, 1)).astype(int)
    price = (item.map(prices) * d.skewed(1, 0.1)).round(2)
    return pd.DataFrame(
        {
            "InvoiceNo": 536365 + invoice,
            "Description": item,
            "Quantity": quantity,
            "UnitPrice": price,
            "Sales": (quantity * price).round(2),
            "InvoiceDate": invoice.map(issued.sort_values(ignore_index=True)),
            "CustomerID": 12346 + customer,
            "Country": customer.map(homes),
        }
    )


def passengers() -> pd.DataFrame:
    d = Draw(12, 891)
    travel_class, sex = d.pick([1, 2, 3], [0.24, 0.21, 0.55]), d.pick("male|female", [0.65, 0.35])
    age = d.normal(41 - 5 * travel_class, 14).clip(1, 80).round()
    siblings = d.pick([0, 1, 2, 3, 4], [0.66, 0.23, 0.05, 0.03, 0.03])
    parents = d.pick([0, 1, 2, 3], [0.75, 0.14, 0.09, 0.02])
    chance = 0.47 + 0.5 * (sex == "female") - 0.12 * travel_class + 0.2 * (age < 12)
    return pd.DataFrame(
        {
            "pid": range(1, d.rows + 1),
            "survived": d.flag(chance),
            "pclass": travel_class,
            "sex": sex,
            "age": d.gaps(age, 0.2),
            "sibsp": siblings,
            "parch": parents,
            "fare": (travel_class.map({1: 62, 2: 18, 3: 10}) * d.skewed(1, 0.55)).round(2),
            "embarked": d.pick("S|C|Q", [0.72, 0.19, 0.09]),
            "alone": (siblings + parents == 0).astype(int),
        }
    )


def sales() -> pd.DataFrame:
    d = Draw(13, 480)
    prices = {"Widget": 25, "Gadget": 60, "Gizmo": 110, "Sprocket": 12}
    item, quantity, promo = d.pick(list(prices)), d.whole(1, 20), d.flag(0.3)
    price = (item.map(prices) * d.skewed(1, 0.1)).round(2)
    discount = (d.pick([0, 0.05, 0.1, 0.15], [0.5, 0.2, 0.2, 0.1]) + 0.1 * promo).round(2)
    amount = (price * quantity * (1 - discount)).round(2)
    return pd.DataFrame(
        {
            "date": d.dates("2023-01-01", "2024-12-31"),
            "region": d.pick("north|south|east|west"),
            "product": item,
            "segment": d.pick("Consumer|Corporate|Government", [0.5, 0.35, 0.15]),
            "sales": amount,
            "price": price,
            "quantity": quantity,
            "discount": discount,
            "profit": (amount - price * quantity * d.skewed(0.72, 0.12)).round(2),
            "forecast": (amount * d.skewed(1.02, 0.18)).round(),
            "promo": promo == 1,
        }
    )


def countries() -> pd.DataFrame:
    lands = {
        "Africa": "Nigeria|Kenya|Egypt|Ghana|South Africa|Ethiopia",
        "Americas": "United States|Brazil|Canada|Mexico|Chile|Peru",
        "Asia": "China|India|Japan|Vietnam|Indonesia|South Korea",
        "Europe": "Germany|France|Italy|Poland|Norway|United Kingdom",
        "Oceania": "Australia|New Zealand|Fiji",
    }
    continents = {name: land for land, names in lands.items() for name in names.split("|")}
    panel = pd.DataFrame(product(continents, range(2000, 2024)), columns=["country", "year"])
    d = Draw(14, len(panel))
    number, elapsed = panel.groupby("country").ngroup(), panel["year"] - 2000
    continent = panel["country"].map(continents)
    usual = {"Africa": 2e3, "Americas": 12e3, "Asia": 7e3, "Europe": 28e3, "Oceania": 19e3}
    income = continent.map(usual) * number.map(d.skewed(1, 0.5)) * d.skewed(1, 0.03)
    income *= number.map(d.normal(1.025, 0.012)) ** elapsed
    people = number.map(d.skewed(35e6, 1.2)) * number.map(d.normal(1.01, 0.007)) ** elapsed
    life = 27 + 4.8 * np.log(income) + 0.1 * elapsed + number.map(d.normal(0, 2))
    return pd.DataFrame(
        {
            "country": panel["country"],
            "continent": continent,
            "year": panel["year"],
            "population": people.astype(int),
            "gdp_per_capita": income.round(),
            "life_expectancy": (life + d.normal(0, 0.3)).round(1),
        }
    )


def restaurant_bills() -> pd.DataFrame:
    d = Draw(15, 720)
    size = d.pick([1, 2, 3, 4, 5, 6], [0.05, 0.52, 0.18, 0.17, 0.05, 0.03])
    meal = d.answer(0.68, "Lunch", "Dinner")
    bill = ((5 + size * meal.map({"Lunch": 5, "Dinner": 7})) * d.skewed(1, 0.3)).round(2)
    months = pd.date_range("2024-01-01", periods=12, freq="MS").month_name().tolist()
    return pd.DataFrame(
        {
            "total_bill": bill,
            "tip": (bill * d.skewed(0.15, 0.3)).round(2),
            "day": d.pick("Thu|Fri|Sat|Sun", [0.24, 0.14, 0.33, 0.29]),
            "time": meal,
            "size": size,
            "smoker": d.answer(0.36),
            "month": d.pick(months),
        }
    )


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "orders": orders,
    "subscriptions": subscriptions,
    "employees": employees,
    "visits": visits,
    "flights": flights,
    "houses": houses,
    "tickets": tickets,
    "campaigns": campaigns,
    "energy": energy,
    "students": students,
    "data": invoice_lines,
    "train": passengers,
    "sales": sales,
    "countries": countries,
    "restaurant_bills": restaurant_bills,
}
