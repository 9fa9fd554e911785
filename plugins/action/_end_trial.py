"""Record what a wave has proven, and remove what its trial has left if that failed."""

from __future__ import annotations

from ..module_utils._api.errors import CloudError
from ..module_utils._errors import RolloutError
from ..module_utils._records import Result
from ..module_utils._trial.sweep import sweep, sweep_specs
from ..plugin_utils import _api
from ..plugin_utils._host_action import HostAction
from ..plugin_utils._plan import running_wave
from ..plugin_utils._records import HostContext, RunningWave, Settings


class ActionModule(HostAction):
    def act(self, host: HostContext, wave: RunningWave) -> Result:
        first = self.reach(host)
        if running_wave.trial_has_failed(wave) and (left := self._sweep(first.settings)):
            self._display.warning(f"The trial may have left something, which the next run removes. {' '.join(left)}")
        try:
            if wave["proofs"]:
                first.record(dict(wave["proofs"]))
        except RolloutError:
            # The wave's own problem is the one to tell.
            if not running_wave.problem(wave):
                raise
        return first.result

    def _sweep(self, settings: Settings) -> list[str]:
        try:
            cinder = _api.as_the_trial_uses(_api.log_in_for_trial(settings), settings)
            sweep_specs(cinder)
            return sweep(cinder)
        except CloudError as error:
            return [str(error)]
