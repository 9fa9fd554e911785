"""A virtual environment for each release, and a link to the active one."""

from __future__ import annotations

from pathlib import Path

from lab import configure, images, releases, wheelhouse
from lab.layouts import Layout
from lab.options import Options
from lab.topology import Host

# The active release's own files, as a deployment would have them.
LINKS = {
    "usr/local/bin": ("bin", ["cinder-manage", "cinder-status", "cinder-rootwrap", "privsep-helper"]),
    "etc/cinder": ("etc/cinder", ["api-paste.ini", "resource_filters.json", "rootwrap.conf", "rootwrap.d"]),
}


class Venv(Layout):
    def layers(self, options: Options) -> list[Path]:
        source, target = releases.CINDER[options.source], releases.CINDER[options.target]
        wheelhouse.add(target)
        # The source goes on top, so that its link is the one that shows.
        staged = [images.service(target, options.target)] if options.prestaged and target != source else []
        return [*images.system(options), *staged, images.service(source)]

    def write_files(self, host: Host, options: Options) -> None:
        (host.root / "etc/cinder/cinder.conf.d").mkdir()
        for directory, (source, names) in LINKS.items():
            (host.root / directory).mkdir(parents=True, exist_ok=True)
            for name in names:
                (host.root / directory / name).symlink_to(f"/opt/cinder/current/{source}/{name}")
        for service in options.services(host):
            unit = configure.fill("cinder.service.j2", options, service=service)
            (host.root / f"etc/systemd/system/{self.unit(service)}.service").write_text(unit)

    def variables(self, options: Options) -> dict[str, object]:
        return {
            "rollout_venv_installer": "uv",
            "rollout_venv_find_links": "/srv/wheels",
            "rollout_venv_constraints": "/srv/wheels/constraints-{release}.txt",
        }


LAYOUT = Venv()
