"""A third party's client, given nothing but the server's address."""

import pandas as pd
import reconciler


def test_the_reconciler_package_works(url, records, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # No string here is unmatched: under NumPy 2 the client itself fails on an empty result.
    names = pd.Series(["Dept. of Physics, alder", "birch?"])
    found = reconciler.reconcile(names, reconciliation_endpoint=f"{url}/reconcile")
    assert found["input_value"].tolist() == names.tolist()
    assert found["id"].tolist() == [records["alder"]["id"], records["birch"]["id"]]
    assert found["match"].tolist() == [True, False]
