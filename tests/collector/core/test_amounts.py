import pytest
from hypothesis import given
from hypothesis import strategies as st

from collector.core.amounts import decimal_text, money, parse_cents, rounded_up, share


@pytest.mark.parametrize(
    ("text", "cents"),
    [("12", 1200), ("1.5", 150), (" $0.29 ", 29), ("£1,50", 150), ("1.15", 115), ("0", 0)],
)
def test_amounts_are_read_as_people_write_them(text, cents):
    assert parse_cents(text, "GBP" if "£" in text else "USD") == cents


@pytest.mark.parametrize("text", ["", "1,500", "1.005", "-1", "1e3", "nan", "two", "99999999"])
def test_a_doubtful_amount_is_refused(text):
    with pytest.raises(ValueError, match="not an amount"):
        parse_cents(text, "USD")


@pytest.mark.parametrize("text", ["£3", "3 €", "$3£"])
def test_an_amount_in_another_currency_is_refused(text):
    with pytest.raises(ValueError, match="not in USD"):
        parse_cents(text, "USD")


@given(st.integers(0, 10**8 - 1))
def test_no_cent_is_lost_on_the_way_to_a_platform_and_back(cents):
    assert parse_cents(decimal_text(cents), "USD") == cents


def test_fees_round_up_but_a_float_error_does_not():
    assert [share(cents, 20, 100) for cents in (0, 1, 150, 151)] == [0, 1, 30, 31]
    assert [rounded_up(cents) for cents in (100 * 1.1, 133.33)] == [110, 134]


def test_money_is_shown_with_its_currency():
    assert (money(123456, "GBP"), money(-5, "USD")) == ("£1,234.56", "-$0.05")
