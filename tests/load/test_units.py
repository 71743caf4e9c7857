import numpy as np
import pytest

from bootreport.load.clean.conversion import rescale


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("KB", "MB", 1e-3),
        ("KiB", "MiB", 1 / 1024),
        ("GB", "bytes", 1e9),
        ("Mb/s", "MB/s", 1 / 8),
        ("Mb", "MB", 1 / 8),
        ("kbps", "Mbps", 1e-3),
        ("MBps", "Mbit/s", 8),
        ("mb", "MB", 1),
        ("MW", "kW", 1e3),
        ("mW", "W", 1e-3),
        ("KWH", "MJ", 3.6),
        ("MPa", "kPa", 1e3),
        ("MG/L", "ug/l", 1e3),
        ("Mg/L", "ug/L", 1e3),
        ("MG", "g", 1e-3),
        ("Mg/ha", "kg/ha", 1e3),
        ("Mg/m3", "kg/m3", 1e3),
        ("MBq/kg", "Bq/kg", 1e6),
        ("mBq/L", "BQ/L", 1e-3),
        ("PCI/L", "Bq/L", 0.037),
        ("MS/CM", "umhos/cm", 1e3),
        ("MV", "mV", 1),
        ("M", "ft", 1 / 0.3048),
        ("T/HA", "kg/ha", 1e3),
        ("sq ft", "m2", 0.3048**2),
        ("MEQ/L", "ueq/L", 1e3),
        ("mM", "umol/L", 1e3),
        ("ML/d", "m3/day", 1e3),
        ("M3/S", "L/s", 1e3),
        ("CFS", "m3/s", 0.3048**3),
        ("LBS/DAY", "kg/d", 0.45359237),
        ("Feet", "m", 0.3048),
        ("M", "m", 1),
        ("knots", "km/h", 1.852),
        ("mph", "m/s", 0.44704),
        ("mmHg", "Pa", 133.322387415),
        ("mbar", "hPa", 1),
        ("ppm", "%", 1e-4),
        ("mg/kg", "ppb", 1e3),
        ("CFU/100ML", "cfu/100 mL", 1),
        ("Count", "count", 1),
        ("ms", "min", 1 / 60000),
        ("kt", "km/h", 1.852),
    ],
)
def test_a_listed_unit_converts_exactly(source, target, factor):
    assert rescale(np.ones(1), source, target) == pytest.approx([factor], rel=1e-9)


@pytest.mark.parametrize(
    "pair",
    [
        *("kb MB", "mb hPa", "MW mW", "ML mL", "mM mm", "nM nm", "mg/Nm3 mg/m3", "ppt mL", "Ct g"),
        *("ton kg", "mt kg", "gr g", "MB %", "mg/kg mL/L", "mg/kg mmol/mol", "rpm Hz", "dB %"),
        *("Mg/m3 ug/m3", "ML ml", "MV V"),
    ],
)
def test_what_may_be_another_unit_does_not_convert(pair):
    assert rescale(np.ones(1), *pair.split()) is None


@pytest.mark.parametrize("units", [("mW", "MW"), ("Mb", "MB"), ("mM", "mm")])
def test_units_that_differ_in_case_are_not_pooled(refusal, units):
    content = "x,u\n1,{}\n2,{}\n".format(*units)
    assert "units differ" in refusal(content, column="x", unit_column="u")


def test_a_title_keeps_the_case_of_its_unit(values, refusal):
    assert values("memory (KB)\n50812\n", unit="MB") == [50.812]
    assert values("speed (Mb/s)\n78\n", unit="MB/s") == [9.75]
    assert values("speed (Mbps)\n78\n", unit="MB/s") == [9.75]
    assert values("clock (GHz)\n2.4\n", unit="MHz") == [2400]
    assert values("clock (boost)\n2.4\n", unit="MHz") == [2.4]
    assert values("size_mb\n78\n", unit="MB") == [78]
    assert "does not convert" in refusal("size_kb\n78\n", unit="MB")


def test_a_unit_in_the_cells_is_read_once_it_is_given(values, refusal):
    content = "weight\n31\n33g\n"
    assert "Give that unit as `unit`" in refusal(content)
    assert values(content, unit="g") == [31, 33]
