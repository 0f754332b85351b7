# SPDX-License-Identifier: GPL-3.0-or-later
"""The accuracy table. None of its figures is a time."""

import json

import support


class Accuracy(support.Case):
    def test_every_target_is_met(self):
        figures = json.loads(self.gpuwave("bench", "accuracy", "--json").stdout)["accuracy"]
        self.assertGreaterEqual(len(figures), 9)
        self.assertEqual([figure for figure in figures if not figure["met"]], [])


if __name__ == "__main__":
    support.main()
