"""What passes between the controller, the hosts and the helper. At run time each record is a plain dict."""

from __future__ import annotations

from typing import Any, Literal, TypedDict

# Only for data whose keys are someone else's to choose.
Json = dict[str, Any]

Kind = Literal["scheduler", "volume", "backup", "api"]
# The rows of the rollout's own table, by name. To write None removes one.
Marks = dict[str, object]


# The run, and how it describes a host


class Run(TypedDict):
    id: str
    action: str
    who: str
    machine: str
    pid: int
    since: str


class Holder(Run):
    """The marks `lock` and `lapsed_lock`."""

    remaining: int


class _EveryLayout(TypedDict):
    store: Literal["directories", "named_directories", "packages", "images"]
    units: dict[Kind, str]
    target: str | None
    target_is_named: bool
    target_variable: str


class LayoutData(_EveryLayout, total=False):
    target_remedy: str
    shares_code: bool
    # custom
    own_tool: bool
    requires: list[str]
    # venv
    link: str
    prefix: str
    naming: list[str]
    # packages
    manager: Literal["apt", "rpm"]
    package: str
    python: str
    modules: str
    root: str
    # containers
    engine: str | None
    containers: dict[Kind, str]
    database_container: str | None


class HostDescription(TypedDict):
    """Sent with each task that needs Cinder, as the module's `site`."""

    run: Run
    holds_lease: bool
    keeps_helper: bool
    layout: LayoutData
    user: str
    config_args: list[str]
    drop_in: str
    drop_in_options: dict[str, list[str]]
    addon_root: str
    addon_files: dict[str, str]
    api_url: str
    api_ca: str | None


# The survey of a Cinder host


class Code(TypedDict):
    """A copy of Cinder, and the add-on build that goes with it."""

    location: str
    addon: str | None


class LoadedCode(TypedDict):
    """What a process runs. All is None for one that is down."""

    location: str | None
    version: str | None
    addon: str | None


class _EveryInstall(TypedDict):
    location: str
    version: str
    rpc: dict[str, str]
    objects: str
    revisions: list[str]
    heads: list[str]
    migrations: list[str] | None


class Install(_EveryInstall, total=False):
    # In an image, the directory that Cinder is in.
    packages: str


class ActiveInstall(Install):
    """What the next start runs. `half` means that a switch was cut short."""

    addon: str | None
    half: bool


class SiteOption(TypedDict):
    file: str
    option: str
    values: list[str]


class ServiceConfig(TypedDict):
    row_hosts: list[str]
    same_host_backups: bool
    grace: int
    reads_drop_in: bool
    drivers: list[str]
    site_options: list[SiteOption]


class SeenService(LoadedCode, ServiceConfig):
    unit: str
    exists: bool
    running: bool
    age: float
    processes: list[str]
    answers: bool | None


class Obstacle(TypedDict):
    """Counts only in a run that does what `on` names.

    That is to `switch` the location, load the `addon`, bring services to the `target`, or restart a kind.
    """

    on: Literal["switch", "addon", "target"] | Kind
    level: Literal["fail", "warn"]
    message: str
    remedy: str


class FreeBytes(TypedDict):
    release: int
    addon: int
    dump: int


class HostSurvey(TypedDict):
    services: dict[Kind, SeenService]
    active: ActiveInstall
    target: Install | None
    target_location: str | None
    addon_builds: list[str]
    free: FreeBytes
    obstacles: list[Obstacle]
    # The classes that its services are configured to load.
    drivers: list[str]


# The survey of the database


class DatabaseServer(TypedDict):
    version: str
    size: int
    revisions: list[str]
    is_galera: bool


class ServiceRow(TypedDict):
    binary: str
    host: str
    cluster: str | None
    zone: str
    disabled: int
    disabled_reason: str | None
    report_count: int
    rpc: str | None
    objects: str | None
    silent_for: int


class Job(TypedDict):
    """`hosts` are the rows of the services that may be doing it. None stands for any of its kind."""

    id: str
    resource: Literal["backup", "volume", "snapshot", "group"]
    status: str
    age: int
    kind: Kind
    hosts: list[str] | None


class StockService(TypedDict):
    binary: str
    host: str


class AddonStatus(TypedDict):
    schema: str
    gate: Literal["open", "shut"]
    split_rows: int
    rows_to_split: int
    stock_services: list[StockService]
    sql: list[str]


class AddonAnswer(TypedDict, total=False):
    """What its other commands print, and their exit code."""

    exit: int
    error: str
    changed: bool
    remaining: int
    problems: list[str]
    untested: list[str]


class DatabaseSurvey(TypedDict):
    server: DatabaseServer
    down_time: int
    rows: list[ServiceRow]
    marks: Marks
    jobs: list[Job]
    addon: AddonStatus


Tls = Literal["off", "if_offered", "unverified", "verify_ca", "verify_name"]


class ClientOptions(TypedDict):
    """Holds the password, so it never leaves the host. `files` has the text for each option that names a file."""

    database: str
    options: dict[str, str]
    tls: Tls
    files: dict[str, str]


# The survey of a load balancer


class BalancerServer(TypedDict):
    """`name` is the API's name in a listed backend, and `own_name` the server's in its own.

    It is `up` if HAProxy would give it new requests, and its last check did not fail.
    """

    backend: str
    name: str
    own_name: str
    address: str
    status: str
    up: bool
    sessions: int
    drained_by_us: bool


class BalancerSurvey(TypedDict):
    admin: bool
    servers: list[BalancerServer]
    unlisted: list[str]


# A restart

Phase = Literal["stopping", "stopped", "answering", "working", "done"]
# `answering` while nothing yet shows that its driver has started.
Heard = Literal["working", "answering"]
Outcome = Literal["serving", "stopped", "failed", "busy", "deferred"]


class RefreshOrder(TypedDict):
    kind: Kind
    row_hosts: list[str]
    stale_mark: str


class StandIns(TypedDict):
    """`hosts` has the row of each member of the duty that is not in the wave. A shared name is there several times."""

    duty: str
    hosts: list[str]
    needed: int


class RestartOrder(RefreshOrder):
    verb: Literal["restart", "stop"]
    grace: int
    cordon: bool
    # Whether to wait for its jobs, and whether to leave it for a later wave if it has any.
    drain: bool
    deferrable: bool
    stand_ins: list[StandIns]
    # For each of its names that is shared, how many other services answer with it. And how many processes of one
    # service answer.
    twins: dict[str, int]
    listeners: int
    # In a put-back: the failed process took no work, so all that names it is still in its queue.
    never_served: bool


class _EveryEvent(TypedDict):
    began: float
    outcome: Outcome | None


class Event(_EveryEvent, total=False):
    """What has become of one order. The moments are the host's time."""

    signalled: float
    stopped: float
    answered: float
    ended: float
    # Those that serve.
    processes: list[str]
    jobs: list[Job]
    problem: str
    log: str
    warnings: dict[str, str]
    # Since when it has waited for its stand-ins, or for RabbitMQ.
    hindered: float


# A trial


class Doer(TypedDict):
    """A name in the services table, and the hosts whose services go by it."""

    row: str
    hosts: list[str]


class BackupDoer(Doer):
    zone: str
    # The names of the others to which Cinder may send a restore.
    peers: list[str]


class Errand(TypedDict):
    """A volume to create, reserve and delete on a backend, and who is to do that."""

    backend: str
    zone: str
    scheduler: Doer
    volume: Doer
    backup: BackupDoer | None
    takes_snapshot: bool
    # Processes that share a name share a queue, and get its messages in turn. So each step is done this many times.
    copies: int


class Failure(TypedDict):
    """`errand` is None if the API's own trial failed. `suspects` are the services that were at work."""

    errand: Errand | None
    problem: str
    suspects: list[Kind]


# Each task's arguments. One that changes the cloud also takes `then_mark`, the marks to write once it has succeeded.


class NoArguments(TypedDict):
    pass


class LocationArguments(TypedDict):
    location: str


class ActivateArguments(LocationArguments):
    build: str | None


class Recipe(TypedDict):
    """How to build a virtual environment. `former_constraints` are those of each release that may be running."""

    requirement: str
    python: str | None
    oldest_python: str
    installer: Literal["pip", "uv"]
    constraints: str | None
    former_constraints: dict[str, str]
    find_links: str | None
    packages: list[str]


class StageArguments(LocationArguments):
    """All but the location is for the venv layout."""

    recipe: Recipe
    drivers: list[str]


class AddonArguments(TypedDict):
    args: list[str]


class AddonStageArguments(LocationArguments):
    build: str


class AlterArguments(AddonArguments):
    until: float
    job_seconds: int
    regardless: bool


class CustomState(TypedDict):
    """`starts` has what identifies each unit's start, or None for one that is down."""

    active: str
    starts: dict[str, str | None]


class CustomCheckArguments(ActivateArguments):
    step: Literal["stage", "activate"]
    found: CustomState | None


class _EverySign(TypedDict):
    paths: list[str]


class Sign(_EverySign, total=False):
    systems: list[str]


class DetectArguments(TypedDict):
    signs: dict[str, Sign]


class DumpArguments(TypedDict):
    directory: str


class HAProxyArguments(TypedDict):
    socket_path: str
    backends: list[str]
    timeout: int


class HAProxyDrainArguments(HAProxyArguments):
    servers: list[str]
    stand_ins: list[str]
    enough: int


class HAProxyRestoreArguments(HAProxyArguments):
    servers: list[str]
    failed: list[str]


class LockArguments(TypedDict):
    """`left` is for the hosts that have no lease to release."""

    state: Literal["taken", "released", "left"]
    dead_run: str | None


class LogsArguments(TypedDict):
    kind: Kind
    since: float


class ManageArguments(LocationArguments):
    task: Literal["db_sync", "online_migrations", "upgrade_check", "early_upgrade_check"]


class Pin(TypedDict):
    binary: str
    zone: str
    rpc: str
    objects: str


class UnpinArguments(TypedDict):
    marks: Marks


class PinArguments(UnpinArguments):
    rows: list[Pin]


class RefreshArguments(TypedDict):
    services: list[RefreshOrder]


class RestartArguments(TypedDict):
    services: list[RestartOrder]
    expect: Code
    give_up: list[str]
    # How long to wait for jobs before a service is left `busy`.
    wait_seconds: int
    drain_timeout: int
    start_timeout: int
    only_wait: bool
    # From the result of the last call, while that was pending.
    progress: dict[Kind, Event]


class SurveyArguments(TypedDict):
    dump_dir: str
    with_database: bool
    recipe: Recipe | None


class TrialArguments(TypedDict):
    token: str
    project: str | None
    types: list[str]
    timeout: int
    tries_api: bool
    calls_scheduler: bool
    errands: list[Errand]


# Each task's result


class Result(TypedDict, total=False):
    """While it is `pending`, which says what is left, the task is called again: after a pause if it is `waiting`."""

    changed: bool
    notice: str
    pending: str
    waiting: bool


class AddonResult(Result):
    answer: AddonAnswer


class FitResult(Result):
    misfits: list[str]
    untested: list[str]


class CustomCheckResult(Result, total=False):
    found: CustomState
    directory: str | None


class DetectResult(Result):
    matches: list[str]
    hostname: str


class DumpResult(Result):
    path: str


class DumpCheckResult(Result):
    problem: str


class HAProxySurveyResult(Result):
    survey: BalancerSurvey


class LogsResult(Result):
    cause: str


class AlterResult(Result):
    """With an obstacle, the ALTER has run only if it was to run regardless."""

    obstacle: str


class ClockResult(Result):
    clock: float


class PauseResult(Result):
    """`seconds` is what is left of the pause, and 0 where there can be none."""

    seconds: float
    obstacle: str


class ObstacleResult(Result):
    """`obstacle` is what a stop of the APIs must still wait for."""

    obstacle: str
    is_leased: bool


class RefreshResult(Result):
    silent: list[Kind]


class RestartResult(Result, total=False):
    progress: dict[Kind, Event]
    events: dict[Kind, Event]
    has_failure: bool
    # Why a service was left as it is, and no further wave may begin.
    obstacle: str


class StageResult(Result, total=False):
    remarks: list[str]


class SurveyResult(Result):
    survey: HostSurvey
    database: DatabaseSurvey | None


class TrialResult(Result, total=False):
    began: float
    failure: Failure
