import re
import subprocess
import sys
from pathlib import Path


def test_the_demo_tells_the_whole_story():
    demo = subprocess.run([sys.executable, "-m", "tools.demo"], cwd=Path(__file__).parents[2], capture_output=True,
                          text=True, timeout=600)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert re.search(r"step-compile +cpu 2, memory 4Gi +cpu 500m, memory 1Gi", demo.stdout)
    assert re.search(r"\d  █+▒+", demo.stdout)
    assert "nodes could go" in demo.stdout
    assert re.search(r"79 builds took [\d.]+ node-hours;.* Builds lost: 0\.", demo.stdout)
