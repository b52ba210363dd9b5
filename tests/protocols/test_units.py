import pytest

from nbpilot_protocols import markdown
from nbpilot_protocols.units import unit_in_name

GIVEN = {
    "Price ($)": "$",
    "revenue_usd": "USD",
    "WeightKg": "kg",
    "body_mass_g": "g",
    "tenure_months": "months",
    "Margin %": "%",
    "Speed (km/h)": "km/h",
    "temp [°C]": "°C",
}
NOT_GIVEN = [
    *("price", "days", "price_kg", "cost_per_km", "visits_30_days", "revenue_m", "temp_min"),
    *("sales_thousands_usd", "log_weight_kg", "co2_g_km", "USD/kg", "area_sq_km", "group_g", ""),
]


def test_a_name_gives_a_unit_only_where_it_leaves_no_doubt():
    assert {name: unit_in_name(name) for name in GIVEN} == GIVEN
    assert [name for name in NOT_GIVEN if unit_in_name(name)] == []


@pytest.mark.parametrize(
    ("spec", "value", "shown"),
    [
        ("~3", 14237.2, "14,200"),
        ("~2", 0.02886, "0.029"),
        ("~3", 9.9996, "10.0"),
        ("~3", 7.0, "7"),
        ("~3", -0.0, "0"),
        ("+~2 in points", 1.234, "+1.2 points"),
        ("~3 in $", -1234.5, "-$1,230"),
        (",.2f in €", 1234.5, "€1,234.50"),
        (" in kg", 3.14159, "3.142 kg"),
        ("~3 in %", 12.34, "12.3%"),
        ("~3 in days", 1, "1 day"),
        ("~3 in $", None, "n/a"),
        (".3f", -0.0001, "0.000"),
        ("+.1%", -0.0001, "0.0%"),
    ],
)
def test_a_figure_has_its_digits_and_its_unit(spec, value, shown):
    assert markdown.fill("{{x[1:]:" + spec + "}}", {"x[1:]": value}, plain=True) == shown
