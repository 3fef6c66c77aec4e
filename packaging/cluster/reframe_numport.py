"""Runs numport on each node under ReFrame, which keeps the history of its figures.

reframe -c reframe_numport.py -S flags='--blas /opt/openblas' --distribute -r
"""

import json
import os
from typing import Any

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import run_after, run_before, sanity_function, variable

REPORT = "numport.json"


@rfm.simple_test
class Numport(rfm.RunOnlyRegressionTest):  # type: ignore[misc]
    descr = "numport: right answers, at the speed that the hardware allows"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    executable = "numport"
    num_tasks = 1
    exclusive_access = True
    flags = variable(str, value="")

    @run_after("init")
    def set_arguments(self) -> None:
        self.executable_opts = ["run", "--suite", "blas,threads,perf", "--json", REPORT, self.flags]

    def report(self) -> Any:
        with open(os.path.join(self.stagedir, REPORT), encoding="utf-8") as file:
            return json.load(file)

    @sanity_function
    def has_passed(self) -> Any:
        verdict = self.report()["verdict"]
        return sn.assert_eq(verdict, "pass", msg="numport's verdict is {0}; its output says why")

    @run_before("performance")
    def collect_figures(self) -> None:
        for result in self.report()["results"]:
            for figure in result.get("figures", []):
                name = figure["name"]
                while name in self.perf_variables:  # of another library or GPU
                    name += "+"
                if "noise" not in figure:
                    self.perf_variables[name] = sn.make_performance_function(sn.defer(figure["value"]), figure["unit"])
