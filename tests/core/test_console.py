import os
import subprocess
import sys


def test_output_is_utf_8_whatever_the_code_page(tmp_path):
    (tmp_path / "cohort.csv").write_text("死亡,age\n1,70\n0,60\n", encoding="utf-8")
    command = [sys.executable, "-m", "cohortlens", "check", "cohort.csv", "--event", "死亡率"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert done.returncode == 2 and "'死亡'" in (done.stdout + done.stderr).decode()
