import subprocess
import sys

for name in sys.argv[1:] or ("latency", "large_table"):
    subprocess.run([sys.executable, "-W", "ignore", "-m", f"bench.{name}"], check=True)
