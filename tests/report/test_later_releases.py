"""What `report` makes of a file of results that a later release wrote."""

import json

import pytest

RESULT = {"archive": "a.reprise", "name": "a", "target": "cpu", "host": "h", "device": "made up",
          "verdict": "identical", "reason": "", "outputs": [], "seconds": {"setup": 0, "run": 0}}


def report(reprise, **members):
    reprise.write("r.json",
                  {"version": 1, "shard": "0/1", "planned": 1, "results": [RESULT | members]})
    run = reprise.plain("report", "r.json", "--json", "-")
    return run.status, json.loads(run.out)["results"][0]


def test_unknown_keys_survive(reprise):
    assert report(reprise, races=[{"at": 3}]) == (0, RESULT | {"races": [{"at": 3}]})


@pytest.mark.parametrize("key", ["verdict", "found"])
def test_an_unknown_name_fails(reprise, key):
    assert report(reprise, **{key: "race"})[0] == 1
