"""Takes the place of the get-pip.py that ansible-test downloads, so that its tests need only the package index."""

import subprocess
import sys

if __name__ == "__main__":
    pins = [word for word in sys.argv[1:] if "==" in word]
    for command in (["ensurepip"], ["pip", "install", "--quiet", *pins]):
        subprocess.run([sys.executable, "-m", *command], check=True, stdout=subprocess.DEVNULL)
