# SPDX-License-Identifier: GPL-3.0-or-later
import os
import pathlib
import re
import subprocess
import sys

import support


class Install(support.Case):
    def test_python_reads_the_folder_chosen_for_its_own_prefix(self):
        options = [f"-DCMAKE_INSTALL_PREFIX={sys.prefix}", "-DGPUWAVE_CUDA=OFF"]
        subprocess.run(
            ["cmake", "-S", support.PROJECT, "-B", "build", "-DBUILD_TESTING=OFF", *options],
            check=True,
        )
        script = pathlib.Path("build/python/gpuwave/cmake_install.cmake").read_text()
        folders = set(re.findall(r'DESTINATION "([^"]*)/gnuradio/gpuwave"', script))
        self.assertEqual(len(folders), 1)
        folder = folders.pop().replace("${CMAKE_INSTALL_PREFIX}", sys.prefix)
        self.assertIn(os.path.normpath(folder), sys.path)


if __name__ == "__main__":
    support.main()
