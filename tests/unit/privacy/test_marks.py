"""What marks a column or a value as personal."""

import pytest

from driftline.privacy.marks import (
    has_personal_texts,
    is_personal_column_name,
    is_personal_text,
    is_personal_version,
)


@pytest.mark.parametrize(
    "name",
    [
        "name",
        "customer_name",
        "FirstName",
        "E-Mail",
        "billing_phone_number",
        "ssn",
        "clientIP",
        "card_number",
        "address_2",
        *("billing_address_line1", "StreetName", "born", "birth_dt", "salary", "annual_income", "base_pay"),
        *("diagnosis", "icd10_code", "ssn_last4", "card_last4", "medical_condition", "payload.user.email"),
    ],
)
def test_a_personal_name(name):
    assert is_personal_column_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "condition",
        "treatment",
        "apple_pay",
        "payment_type",
        "age",
        "product_name",
        "zip",
        "has_email",
        "email_count",
        "phone_type",
        "tip",
        "hotel",
        "card_type",
    ],
)
def test_an_ordinary_name(name):
    assert not is_personal_column_name(name)


@pytest.mark.parametrize(
    "value",
    [
        *("A B <a.b@example.com>", "(202) 555-0142", "+4930123456", "555-0142", "192.0.2.7", "2001:db8::1"),
        *("4111 1111 1111 1111", "078-05-1120", "DE89370400440532013000", "QQ 12 34 56 C"),
        *(
            "221B Baker Street",
            "12 N. Main St",
            "Hauptstraße 5",
            "8 rue de Rivoli",
            "Via Roma 10",
            "PO Box 12",
        ),
        *(
            "Refund for Priya Sharma",
            "SMITH, JOHN",
            "john.smith",
            "u?m=ann%40example.com",
            "Dr Kowalczyk",
            "José García",
            "王伟",
            "김민준",
        ),
    ],
)
def test_a_personal_value(value):
    assert is_personal_text(value)


@pytest.mark.parametrize(
    "value",
    [
        "Credit Card",
        "North America",
        "4 wheel drive",
        "2 year plan",
        "New York",
        "basic",
        "1.2.3",
        "2024-03",
        "10000",
        "std::vector",
        "12:30:00",
        "@home",
    ],
)
def test_an_ordinary_value(value):
    assert not is_personal_text(value)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("Hannah Whitfield,Marcus Thorne,Aoife Brennan,Lars Lindqvist,unassigned", True),
        ("Alice,Bob,Carol,Dave,Erin", True),
        ("Smith,Kowalski,Tanaka,Garcia,Nguyen", True),
        (",".join(f"Zqx{letter} Vorn{letter}" for letter in "abcdefghij"), True),
        ("Red,Green,Blue,Black,White,Brown,Gray,Yellow,Orange,Purple", False),
        ("spring,summer,autumn,winter", False),
        ("New York,Los Angeles,Chicago,Houston,Phoenix,San Diego,Dallas,Austin,Charlotte,Seattle", False),
        ("North America,South America,Middle East,Asia Pacific,Western Europe", False),
        (
            "Paid Search,Social Media,Home Office,Small Business,New Car,Used Car,Real Estate,Gift Card,"
            "Same Day,First Class",
            False,
        ),
    ],
)
def test_a_column_of_names(values, expected):
    assert has_personal_texts(values.split(","), values.count(",") + 1) == expected


@pytest.mark.parametrize(
    "version",
    ["v2", "1.0.0.12", "20270109.1", "2027-01-09-1200", "model_202701091200", "1736380800", "a1234567890b"],
)
def test_an_ordinary_version(version):
    assert not is_personal_version(version)


@pytest.mark.parametrize("version", ["ann@example.com", "4111111111111111", "+1 202 555-0142", "john_smith"])
def test_a_personal_version(version):
    assert is_personal_version(version)
