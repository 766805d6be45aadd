"""oandapyV20, an independent client, against the simulated venue."""

import itertools
import os
import subprocess

import oandapyV20
import pytest
from oandapyV20.contrib.requests import LimitOrderRequest, MarketOrderRequest, StopLossDetails
from oandapyV20.endpoints import (
    accounts,
    instruments,
    orders,
    positions,
    pricing,
    trades,
    transactions,
)
from oandapyV20.oandapyV20 import TRADING_ENVIRONMENTS


@pytest.fixture
def connect(frame, tmp_path, monkeypatch):
    frame.round(3).to_csv(tmp_path / "XAU_USD-1h.csv")
    words = [
        "exchange",
        "--venue",
        "oanda",
        "--data",
        tmp_path / "XAU_USD-1h.csv",
        "--tick",
        "0.001",
    ]
    words += ["--history", "1000", "--speed", "36000", "--api-key", "made-up"]
    command = [os.environ["LOCKSTEP_PROGRAM"], *words, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as exchange:
        url = next(line for line in exchange.stdout if line.startswith("rest_url")).split('"')[1]
        # The client's own environments name the real hosts, so point them at the simulator.
        for name in list(TRADING_ENVIRONMENTS):
            monkeypatch.setitem(TRADING_ENVIRONMENTS, name, {"api": url, "stream": url})
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield oandapyV20.API
        exchange.terminate()


def candles(api, **params):
    request = instruments.InstrumentsCandles("XAU_USD", {"granularity": "H1", **params})
    return api.request(request)["candles"]


def test_it_reads_candles(connect, frame):
    api = connect("made-up")
    start = {"from": "2024-01-02T00:00:00Z"}
    found = candles(api, price="MBA", count=3, **start)
    assert [float(one["mid"]["c"]) for one in found] == list(frame.close.round(3)[24:27])
    assert found[0]["time"] == "2024-01-02T00:00:00.000000000Z"
    assert all(
        float(one["bid"]["l"]) < float(one["mid"]["l"]) < float(one["ask"]["l"]) for one in found
    )
    assert candles(api, count=1, includeFirst=False, **start)[0]["time"] == found[1]["time"]
    assert len(candles(api, to="2024-01-02T05:00:00Z", **start)) == 5
    latest = candles(api)
    assert len(latest) == 500
    assert all(one["complete"] for one in latest[:-1])
    for wrong in ({"count": 5001}, {"from": "2030-01-01T00:00:00Z"}):
        with pytest.raises(oandapyV20.V20Error) as refusal:
            candles(api, **wrong)
        assert refusal.value.code == 400
    with pytest.raises(oandapyV20.V20Error, match="authorization"):
        candles(connect("wrong"))


def test_it_streams_prices(connect):
    api = connect("made-up")
    account = api.request(accounts.AccountList())["accounts"][0]["id"]
    listed = api.request(accounts.AccountInstruments(account))["instruments"]
    assert [(one["name"], one["displayPrecision"]) for one in listed] == [("XAU_USD", 3)]
    stream = api.request(pricing.PricingStream(account, {"instruments": "XAU_USD"}))
    lines = list(itertools.islice(stream, 300))
    prices = [line for line in lines if line["type"] == "PRICE"]
    assert 250 < len(prices) < len(lines)
    assert all(float(one["bids"][0]["price"]) < float(one["asks"][0]["price"]) for one in prices)
    assert [one["time"] for one in prices] == sorted(one["time"] for one in prices)


def test_long_candles_begin_at_five_in_new_york(connect, frame):
    api = connect("made-up")
    found = candles(api, granularity="H4", count=2, **{"from": "2024-01-02T22:00:00Z"})
    assert [one["time"][:13] for one in found] == ["2024-01-02T22", "2024-01-03T02"]
    assert float(found[0]["mid"]["h"]) == frame.high.round(3)[46:50].max()
    # Sydney has summer time in January.
    start = {"from": "2024-01-02T06:00:00Z", "alignmentTimezone": "Australia/Sydney"}
    assert candles(api, granularity="D", count=1, **start)[0]["time"][:13] == "2024-01-02T06"


def test_it_trades(connect):
    api = connect("made-up")
    account = api.request(accounts.AccountList())["accounts"][0]["id"]

    def order(request):
        return api.request(orders.OrderCreate(account, request.data))

    stream = connect("made-up").request(transactions.TransactionsStream(account))
    assert next(stream)["type"] == "HEARTBEAT"
    bought = order(MarketOrderRequest("XAU_USD", 10, stopLossOnFill=StopLossDetails(1).data))
    trade = bought["orderFillTransaction"]["tradeOpened"]
    streamed = next(line for line in stream if line["type"] == "ORDER_FILL")
    assert streamed == bought["orderFillTransaction"]
    api.request(trades.TradeCRCDO(account, trade["tradeID"], {"stopLoss": {"price": "2"}}))
    (held,) = api.request(trades.OpenTrades(account))["trades"]
    assert (held["currentUnits"], held["stopLossOrder"]["price"]) == ("10", "2")

    reversal = order(MarketOrderRequest("XAU_USD", -15))["orderFillTransaction"]
    assert reversal["tradeOpened"]["units"] == "-5"
    gain = 10 * (float(reversal["tradesClosed"][0]["price"]) - float(trade["price"]))
    assert float(reversal["pl"]) == pytest.approx(gain, abs=1e-4)
    too_much = order(MarketOrderRequest("XAU_USD", 10_000_000))
    assert too_much["orderCancelTransaction"]["reason"] == "INSUFFICIENT_MARGIN"
    with pytest.raises(oandapyV20.V20Error, match="PRICE_PRECISION_EXCEEDED"):
        order(LimitOrderRequest("XAU_USD", 1, price=1.00001))
    resting = order(LimitOrderRequest("XAU_USD", 1, price=1))["orderCreateTransaction"]["id"]
    api.request(orders.OrderCancel(account, resting))
    assert api.request(orders.OrderDetails(account, resting))["order"]["state"] == "CANCELLED"
    api.request(positions.PositionClose(account, "XAU_USD", {"shortUnits": "ALL"}))

    log = api.request(transactions.TransactionsSinceID(account, {"id": 2}))["transactions"]
    moved = sum(float(one.get("pl", 0)) + float(one.get("financing", 0)) for one in log)
    summary = api.request(accounts.AccountSummary(account))["account"]
    assert (summary["openTradeCount"], summary["pendingOrderCount"]) == (0, 0)
    assert float(summary["balance"]) == pytest.approx(10_000 + moved, abs=1e-6)
