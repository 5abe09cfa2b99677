import re
import subprocess
import sys
from pathlib import Path


def test_the_demo_tells_the_whole_story():
    demo = subprocess.run([sys.executable, "-m", "tools.demo"], cwd=Path(__file__).parents[2], capture_output=True,
                          text=True, timeout=600)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert re.search(r"step-compile +cpu 2, memory 4Gi +cpu 500m, memory 1Gi", demo.stdout)
    assert re.search(r" [Pp]+b+[·▒]*\s", demo.stdout), "no node is drawn with a pipeline and a plain build"
    assert re.search(r"[Ppb]▒", demo.stdout), "no node is drawn as retiring"
    assert "nodes could go" in demo.stdout
    assert re.search(r"40 pipelines and 39 plain builds took [\d.]+ node-hours", demo.stdout)
    assert re.search(r"both kinds at once: [1-9]\d*\. .* room booked: 40\. Builds lost: 0\.", demo.stdout)
