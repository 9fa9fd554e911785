"""What passes between the actions, through Ansible's variables. At run time each record is a plain dict."""

from __future__ import annotations

from typing import Literal, TypedDict

from ..module_utils._records import (
    BalancerSurvey,
    Code,
    DatabaseSurvey,
    Errand,
    Event,
    Failure,
    HostSurvey,
    Job,
    Kind,
    LayoutData,
    Marks,
    Outcome,
    Pin,
    RefreshOrder,
    RestartOrder,
    Run,
)

# The operator's wishes


class _Options(TypedDict):
    cloud: str | None
    clouds_file: str | None
    release: str | None
    addon_state: Literal["present", "absent"]
    hold: bool
    wave_size: int | str
    max_waves: int | None
    deadline: int | str | None
    soak: int
    drain_timeout: int
    give_up: list[str]
    start_timeout: int
    report_dir: str
    allow_downtime: bool
    allow_untested_release: bool
    dump: bool
    dump_dir: str
    migration_pause: float
    canary_volume_type: list[str]
    trial_project: str | None
    trial_skip: list[str]
    api_group: str | None
    scheduler_group: str | None
    volume_group: str | None
    backup_group: str | None
    haproxy_group: str | None
    haproxy_socket: str
    haproxy_backends: list[str]
    # These two, and the layout, are None until the host has been described.
    haproxy_server: str
    api_url: str
    api_ca_cert: str | None
    balancer_drain_tasks: str | None
    balancer_restore_tasks: str | None
    layout: str
    preset: str | None
    units: dict[Kind, str]
    user: str
    config_args: list[str]
    drop_in_dir: str
    addon_root: str
    venv_root: str
    venv_link: str
    venv_target: str | None
    venv_python: str | None
    venv_installer: Literal["pip", "uv"]
    venv_constraints: str
    venv_find_links: str | None
    venv_packages: list[str]
    package_version: str | None
    package_root: str
    image_tag: str | None
    container_engine: str | None
    containers: dict[Kind, str]
    database_container: str | None
    custom_stage_tasks: str | None
    custom_activate_tasks: str | None
    custom_store: str
    custom_target: str | None


class DeploymentFile(TypedDict):
    name: str
    template: str


class Settings(_Options, total=False):
    """One host's `rollout_*` variables, without the prefix. A Cinder host also has what its layout and preset add."""

    layout_data: LayoutData
    deployment_file: DeploymentFile | None


class Start(TypedDict):
    """What a playbook or a role was asked to do, and to which hosts."""

    run: Run
    began: float
    is_role: bool
    dry_run: bool
    steps: list[str]
    # Those of the steps that were asked for by name.
    named_steps: list[str]
    forks: int
    build: str
    drop_in_options: dict[str, list[str]]
    # The services of each Cinder host, the first scheduler host first.
    kinds: dict[str, list[Kind]]
    balancers: list[str]
    left_out: list[str]


# The hosts


class Introduction(TypedDict):
    """One host's variables as they were typed, and what its files suggest. `error` is why it could not be asked."""

    run_id: str
    given: dict[str, object]
    address: str
    matches: list[str]
    hostname: str
    error: str | None


class _Host(TypedDict):
    name: str
    run: Run
    settings: Settings
    is_cinder: bool
    is_balancer: bool
    reads_database: bool
    keeps_helper: bool
    drop_in_options: dict[str, list[str]]


class HostContext(_Host, total=False):
    """All that an action needs to work on one host."""

    locked: bool


class Fleet(TypedDict):
    """`first` does all the work on the database. `lost` says why each host that is left out could not be asked."""

    hosts: dict[str, HostContext]
    first: str
    lost: dict[str, str]


class Survey(TypedDict, total=False):
    cinder: HostSurvey
    database: DatabaseSurvey | None
    balancer: BalancerSurvey
    error: str


# What the database remembers of a rollout, as its mark `journey`


class Origin(Code):
    version: str


class Before(TypedDict):
    hosts: dict[str, Origin]
    gate: str
    schema: str


RolloutState = Literal["open", "committed", "finished"]


class _Rollout(TypedDict):
    by: str
    since: str
    dump: str | None
    state: RolloutState
    key: str
    before: Before


class Rollout(_Rollout, total=False):
    """A record without these is from 1.0.0, and has a point of no return."""

    # Why it has one. Empty if it has none.
    no_return: str
    # The services that ran the goal's code already, and so need no proof.
    unmoved: list[str]
    # The finished rollout to the same goal that this one only mends, and that a rollback afterwards undoes.
    mends: Rollout | None


class Proof(TypedDict):
    """The mark `proven:<kind>:<host>`: which run restarted a service, towards which goal, and into which processes."""

    key: str
    run: str
    processes: list[str]
    # Whether they did a trial's work, beyond answering.
    tried: bool


# The plan


class Post(TypedDict):
    """One duty of one service. It `is_off` if the operator has disabled it, or left it out of the trial."""

    duty: str
    row: str
    backend: str
    zone: str
    is_off: bool
    has_snapshots: bool


class Member(TypedDict):
    """A service, as far as a trial cares. It has a `proof` while its processes are the ones that were proven."""

    host: str
    kind: Kind
    posts: list[Post]
    same_host_backups: bool
    is_up: bool
    is_on_goal: bool
    proof: Proof | None


class Roster(TypedDict):
    key: str
    run: str
    rolling_back: bool
    members: list[Member]


class Trial(TypedDict):
    """The hosts whose `apis` are tried, and the errands that go through the `runner`'s API."""

    apis: list[str]
    runner: str | None
    calls_scheduler: bool
    errands: list[Errand]
    # The proof marks of the services that count as tried once the errands have passed.
    credited: list[str]
    is_old_code: bool


class TrialAccess(TypedDict, total=False):
    """What is left of the trial's project's limited quotas and which named types it lacks, or why it is unusable."""

    room: dict[str, int]
    missing_types: list[str]
    error: str


class ApiAccess(TypedDict, total=False):
    """The hosts that the API lists, or why it could not be asked."""

    hosts: list[str]
    error: str
    transient: bool
    trial: TrialAccess


class Fit(TypedDict):
    misfits: list[str]
    untested: list[str]


class Circumstances(TypedDict):
    """What the planner knows beside the survey. `fit` is None until the add-on has been tried on the target."""

    start: Start
    api: ApiAccess
    fit: Fit | None
    # None until the dump has been tried.
    dump_problem: str | None
    dead_run: str | None
    # What last became of each service in this run's waves, by its name.
    outcomes: dict[str, Outcome | None]


class Wave(TypedDict):
    """Services that restart together. Every mapping is by host."""

    title: str
    # Whether its services are the first of their kinds to run the code.
    is_canary: bool
    hosts: dict[str, list[RestartOrder]]
    activate: dict[str, Literal["beside", "in place"]]
    # Each API's name in HAProxy, and those of them that another API stands in for.
    servers: dict[str, str]
    drain_servers: dict[str, str]
    # The names in HAProxy of the APIs that should serve meanwhile, and how many of them are enough.
    stand_ins: list[str]
    enough_stand_ins: int
    alive_apis: list[str]
    # The mark that says that the operator's own tasks have an API out of its load balancer.
    hooks: dict[str, str]
    pauses: list[str]


class Step(TypedDict):
    """`todo` is the step's work in words, and is empty when there is none."""

    todo: list[str]


class StageStep(Step):
    release_hosts: list[str]
    addon_hosts: list[str]
    fit: bool
    upgrade_check: bool
    trial: Trial | None
    progress: Marks


class PinStep(Step):
    dump: bool
    rows: list[Pin]
    fold: bool
    rollout: Rollout


class SchemaExpandStep(Step):
    cinder: bool
    sync: bool
    addon: bool
    waves: list[Wave]
    # None until the target is staged.
    revisions: list[str] | None
    sql: list[str]
    progress: Marks


class RollingRestartStep(Step):
    waves: list[Wave]
    # The services that still have to move, though this run has no wave for them.
    left_behind: list[str]


class UnpinStep(Step):
    # Whether it has a point of no return to pass, and the seconds that the canaries must still run before that.
    commits: bool
    soak: int
    trial: Trial | None
    lift: bool
    progress: Marks
    signal: dict[str, list[RefreshOrder]]
    waves: list[Wave]
    open_gate: bool


class OnlineMigrationStep(Step):
    cinder: bool
    addon: bool
    progress: Marks


class VerifyStep(Step):
    addon: bool
    progress: Marks


class Steps(TypedDict):
    stage: StageStep
    pin: PinStep
    schema_expand: SchemaExpandStep
    rolling_restart: RollingRestartStep
    unpin: UnpinStep
    online_migration: OnlineMigrationStep
    schema_contract: Step
    verify: VerifyStep


Level = Literal["pass", "warn", "fail"]


class Check(TypedDict):
    name: str
    level: Level
    message: str
    remedy: str


class ChosenLayout(TypedDict):
    layout: str
    preset: str | None


class Window(TypedDict):
    """`deadline` is by the controller's clock. Once Cinder has been stopped for a jump, neither applies."""

    deadline: float | None
    max_waves: int | None


class Plan(TypedDict):
    goal: str
    # Whether there is a point of no return, and why, in words.
    way_back: str
    # Whether a rollback would work now, and once this run has reached its goal.
    can_roll_back: bool
    stays_reversible: bool
    committed: bool
    window: Window
    stops_cinder: bool
    # Whether the add-on's ALTER needs, and can have, a pause of the APIs.
    pauses_apis: bool
    layouts: dict[str, ChosenLayout]
    checks: list[Check]
    refusal: str
    # By host, the services whose processes have ended since this run proved them.
    exits: dict[str, list[Kind]]
    steps: Steps
    # The work of each step that has any, in order; then those that rollout_hold keeps back, and those that may run.
    todo: dict[str, list[str]]
    held: list[str]
    due: list[str]
    # Each host's code afterwards, and before.
    code: dict[str, Code]
    origin: dict[str, Origin]
    own_tool_hosts: list[str]
    deployment_files: dict[str, str]
    roster: Roster
    can_put_back: bool
    can_check_fit: bool
    api: ApiAccess
    fit: Fit | None
    dump_problem: str | None
    dead_run: str | None
    lock_is_abandoned: bool
    rollout: Rollout | None
    jobs: list[Job]
    rows_to_migrate: int
    database_server: str


# A run's course


class Verdict(TypedDict, total=False):
    """How one host's part of a trial went. It `began` by that host's clock."""

    began: float
    failure: Failure


class TaskResult(TypedDict, total=False):
    """What a host's last task has to tell the rest of the run."""

    skipped: bool
    dump: str
    silent: list[Kind]
    events: dict[Kind, Event]
    verdict: Verdict
    logs: list[str]
    error: str


class Restarts(TypedDict):
    """What became of a wave's services, or of putting them back on their old code."""

    put_back: bool
    hosts: dict[str, dict[Kind, Event]]


class RunningWave(Wave):
    name: str
    can_put_back: bool
    own_tool_hosts: list[str]
    # The hosts that it goes on without, since their jobs outlasted the wait.
    busy_hosts: list[str]
    # Whether any host has been told to restart, and what the hosts answered.
    attempted: bool
    restarts: list[Restarts]
    errors: list[str]
    # When, by the controller's clock, it must stop waiting for jobs to end by the deadline.
    wait_until: float | None
    # Chosen once the services have restarted. Then how it went on each host, and the logs of what failed it.
    trial: Trial
    verdicts: dict[str, Verdict]
    logs: list[str]
    proofs: dict[str, Proof]


class _Part(TypedDict):
    role: str
    file: str


class Part(_Part, total=False):
    """A task file to run, with what it is to do."""

    wave: RunningWave
    trial: Trial
    # The part of schema_expand that comes before Cinder is stopped.
    early: bool
    # Of the add-on's `db` command.
    verb: Literal["sync", "drop"]


class ApiPause(TypedDict):
    """One HAProxy's. `until` is by the controller's monotonic clock."""

    until: float
    obstacle: str
    is_possible: bool


class WavePart(TypedDict):
    """A task file of a wave, the hosts that it concerns, and which way it takes them."""

    file: str
    hosts: list[str]
    way: Literal["forward", "back"]


class Batch(TypedDict):
    """Waves with no survey between them. `restarts` is how many the course had before."""

    began: float
    waves: int
    restarts: int


class Pace(TypedDict):
    """The waves begun, the seconds of the longest so far, and those that are running."""

    waves: int
    longest: float | None
    batch: Batch | None


class Pause(TypedDict):
    """The run ends early, as asked. `step` is the first with work left."""

    step: str
    reason: str


class Course(TypedDict):
    """What a run has done, and what it does next."""

    start: Start
    first_plan: Plan | None
    # The work of each step that was begun.
    entered: dict[str, list[str]]
    restarts: list[Restarts]
    dump: str | None
    untested: list[str]
    # How many of the phases are behind it, and the step that it is in.
    position: int
    step: str | None
    wave: RunningWave | None
    # What the waves have proven since the plan was made, by mark.
    proofs: dict[str, Proof]
    pace: Pace
    pause: Pause | None
    locked: bool
    # What comes next: a heading, a reason to stop, the step's parts, and the shared task file that leads on.
    title: str
    refusal: str
    parts: list[Part]
    then: Literal["lock", "step", "explain_exits", "refuse", "release", "report"] | None
