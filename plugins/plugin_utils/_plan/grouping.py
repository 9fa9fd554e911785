"""Which services may be out together."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .cloud import Service

# Services that move together: one alone, or all those of a host that share their code.
Bundle = list[Service]


class Grouping(NamedTuple):
    members: list[Service]
    # Those of them that have a stand-in.
    covered: set[Service]
    is_canary: bool


class Grouper:
    """Deals services into waves, and counts each wave as a success when it deals the next.

    A wave leaves half of the working members of every kind and duty, rounded up. Of a kind or a duty that has not been
    tried on the new code it takes one member, and nothing else moves until every kind has been. `tried` is None
    where there is nothing to try.
    """

    def __init__(self, everyone: list[Service], tried: Iterable[Service] | None, most_hosts: int, whole: set[str]):
        self._working = {service for service in everyone if service.working}
        self._most_hosts, self._whole = most_hosts, whole
        self._untried = set() if tried is None else {group for service in everyone for group in _groups(service)}
        self._note_trials(tried or ())

    def waves(self, todo: list[Service], busy: frozenset[str] = frozenset()) -> Iterator[Grouping]:
        """Services that are down go first, since restarting them adds a stand-in. Hosts that are `busy` go last."""
        bundles: dict[tuple[str, object], Bundle] = defaultdict(list)
        for service in todo:
            bundles[service.host, service.host in self._whole or service.kind].append(service)
        remaining = sorted(bundles.values(), key=lambda bundle: (not self._recovers(bundle), bundle[0].host in busy))
        while remaining:
            down = [service for bundle in remaining for service in bundle if self._recovers([service])]
            untried = [bundle for bundle in remaining if any(one.kind in self._untried for one in bundle)]
            hosts = self._canary_hosts(untried, down)
            canaries = [bundle for host in hosts for bundle in untried if bundle[0].host == host]
            chosen = self._fitting(canaries or remaining, down)
            members = [service for bundle in chosen for service in bundle]
            standing = {duty for service in self._working.difference(members) for duty in service.duties}
            yield Grouping(members, {one for one in members if standing.issuperset(one.duties)}, bool(hosts))
            self._working.update(service for service in members if not service.kept_out)
            self._note_trials(members)
            taken = set(members)
            remaining = [bundle for bundle in remaining if bundle[0] not in taken]

    def _canary_hosts(self, remaining: list[Bundle], down: list[Service]) -> list[str]:
        """As few as have a service of each untried kind between them."""
        kinds_down = {service.kind for service in down}
        offers: dict[str, set[str]] = defaultdict(set)
        for service in (service for bundle in remaining for service in bundle):
            if self._recovers([service]) or not (service.kept_out or service.kind in kinds_down):
                offers[service.host].add(service.kind)
        wanted, hosts = self._untried.intersection(kind for kinds in offers.values() for kind in kinds), []
        while wanted:
            hosts.append(max(offers, key=lambda host: len(offers[host] & wanted)))
            wanted -= offers[hosts[-1]]
        return hosts

    def _fitting(self, candidates: list[Bundle], down: list[Service]) -> list[Bundle]:
        size = Counter(group for service in self._working for group in _groups(service))
        recovering = {group for service in down for group in _groups(service)}
        out: Counter[str] = Counter()
        restarting: set[str] = set()
        hosts: set[str] = set()
        chosen = []
        for bundle in candidates:
            if len(hosts) == self._most_hosts and bundle[0].host not in hosts:
                continue
            taken = [group for service in bundle if service in self._working for group in _groups(service)]
            groups = {group for service in bundle if not service.kept_out for group in _groups(service)}
            # Where processes share a name, only a count of the answers tells that a restarted one is among them.
            names = {f"{one.kind} named {name}" for one in bundle for name in one.seen["row_hosts"]}
            # A last member waits for one that is coming back, unless its host has one of those too.
            waits = recovering if not self._recovers(bundle) else set()
            spared = all(out[one] < size[one] // 2 or (size[one] == 1 and one not in waits) for one in taken)
            if spared and restarting.isdisjoint(names | (groups & self._untried)):
                out.update(taken)
                restarting.update(groups, names)
                hosts.add(bundle[0].host)
                chosen.append(bundle)
        return chosen

    def _recovers(self, bundle: Bundle) -> bool:
        return any(service not in self._working and not service.kept_out for service in bundle)

    def _note_trials(self, services: Iterable[Service]) -> None:
        self._untried.difference_update(group for one in services if not one.kept_out for group in _groups(one))


def _groups(service: Service) -> list[str]:
    # Counting the kind too keeps a bad release from taking down every unclustered backend at once.
    return [service.kind, *service.duties]
