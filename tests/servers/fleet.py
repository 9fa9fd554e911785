"""RPC servers that listen where Cinder's services do."""

import uuid

import oslo_messaging
from oslo_config import cfg

# Those of Cinder 25.
VERSIONS = {"cinder-scheduler": "3.12", "cinder-volume": "3.19", "cinder-backup": "2.4"}


class Service:
    def __init__(self, transport, addresses, version):
        self.transport, self.target = transport, oslo_messaging.Target(version=version)
        self.done, self.calls, self.reports, self.report = [], [], [], None
        self.servers = [
            oslo_messaging.get_rpc_server(
                transport, oslo_messaging.Target(topic=topic, server=server), [self], "threading"
            )
            for topic, server in addresses
        ]
        for server in self.servers:
            server.start()

    def get_log_levels(self, _context, log_request):
        self.calls.append(log_request)

    def publish_service_capabilities(self, context):
        if self.report:
            schedulers = oslo_messaging.Target(topic="cinder-scheduler", fanout=True, version="3.0")
            oslo_messaging.get_rpc_client(self.transport, schedulers).cast(
                context, "update_service_capabilities", **self.report
            )

    def update_service_capabilities(self, _context, **report):
        self.reports.append(report)

    def work(self, _context, number):
        self.done.append(number)
        return number

    create_backup = work

    def create_volume(self, _context, request_spec):
        self.done.append(request_spec)

    def restore_backup(self, _context, backup):
        self.done.append(backup)

    def stop(self):
        for server in self.servers:
            server.stop()


class Fleet:
    def __init__(self, insert):
        self.transport, self.insert, self.services = oslo_messaging.get_rpc_transport(cfg.CONF), insert, []

    def start(self, kind, host, cluster=None):
        topic = f"cinder-{kind}"
        self.insert("services", binary=topic, host=host, cluster_name=cluster, disabled=0, uuid=str(uuid.uuid4()))
        pools = [(f"{topic}.{name}", name.partition("@")[0]) for name in (host, cluster) if name and kind == "volume"]
        self.services.append(Service(self.transport, [(topic, host), *pools], VERSIONS[topic]))
        return self.services[-1]

    def client(self, topic, server=None):
        target = oslo_messaging.Target(topic=topic, server=server, version=VERSIONS[topic.partition(".")[0]])
        return oslo_messaging.get_rpc_client(self.transport, target, timeout=20)

    def end(self, service):
        service.stop()
        for server in service.servers:
            server.wait()
        self.services.remove(service)

    def send(self, numbers, *address, method="work"):
        for number in numbers:
            self.client(*address).cast({}, method, number=number)
